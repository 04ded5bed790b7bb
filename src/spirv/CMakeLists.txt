find_package(Python3 REQUIRED COMPONENTS Interpreter)

lanewise_room(USES base LIBRARIES ${spirv_tools})
target_link_libraries(lanewise_spirv PUBLIC SPIRV-Headers::SPIRV-Headers)

get_target_property(header_folders SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
find_path(LANEWISE_SPIRV_GRAMMAR spirv.core.grammar.json HINTS ${header_folders} PATH_SUFFIXES spirv/unified1 REQUIRED)
file(GLOB grammars ${LANEWISE_SPIRV_GRAMMAR}/*.grammar.json)
file(GLOB supplements CONFIGURE_DEPENDS *.grammar.json)

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generate_grammar.py)
set(tables ${CMAKE_CURRENT_BINARY_DIR}/grammar_tables.cpp)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter ${generator} ${LANEWISE_SPIRV_GRAMMAR} ${tables} ${supplements}
  DEPENDS ${generator} ${grammars} ${supplements}
  COMMENT "Generating the SPIR-V grammar tables"
  VERBATIM)
target_sources(lanewise_spirv PRIVATE ${tables})
