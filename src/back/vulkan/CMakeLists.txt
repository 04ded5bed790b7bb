find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(LANEWISE_VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED)
find_file(LANEWISE_VULKAN_REGISTRY vk.xml HINTS ${LANEWISE_VULKAN_HEADERS}/../share/vulkan/registry REQUIRED)

lanewise_room(USES passes runtime LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(lanewise_back_vulkan SYSTEM PRIVATE ${LANEWISE_VULKAN_HEADERS})

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generate_registry.py)
set(supplement ${CMAKE_CURRENT_SOURCE_DIR}/newer.json)
set(tables ${CMAKE_CURRENT_BINARY_DIR}/registry_tables.cpp)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter ${generator} ${LANEWISE_VULKAN_REGISTRY} ${supplement} ${tables}
  DEPENDS ${generator} ${LANEWISE_VULKAN_REGISTRY} ${supplement}
  COMMENT "Generating the Vulkan tables"
  VERBATIM)
target_sources(lanewise_back_vulkan PRIVATE ${tables})
