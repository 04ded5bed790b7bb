lanewise_room(USES back/cpu exec)
set(generated ${PROJECT_BINARY_DIR}/generated)
target_include_directories(lanewise_driver SYSTEM PRIVATE ${LANEWISE_VULKAN_HEADERS} ${generated})
target_compile_definitions(lanewise_driver PRIVATE VK_NO_PROTOTYPES LANEWISE_VERSION="${PROJECT_VERSION}"
  LANEWISE_VERSION_PARTS=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(inputs ${LANEWISE_VULKAN_REGISTRY} ${CMAKE_CURRENT_SOURCE_DIR}/offer.json ${PROJECT_SOURCE_DIR}/src/back/vulkan/newer.json)
set(outputs ${generated}/vulkan_entry_points.h ${generated}/vulkan_tables.cpp)
add_custom_command(
  OUTPUT ${outputs}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${inputs} ${outputs}
  DEPENDS generate_tables.py ${inputs}
  COMMENT "Generating the driver's tables"
  VERBATIM)
target_sources(lanewise_driver PRIVATE ${outputs})

# It shares a process with libraries of its client's choosing, and with other drivers. So it exports two functions, and
# loads no C++ library that a later one might find too old.
add_library(lanewise_icd MODULE main.cpp)
set_target_properties(lanewise_icd PROPERTIES OUTPUT_NAME lanewise-vulkan
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanewise LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(lanewise_icd SYSTEM PRIVATE ${LANEWISE_VULKAN_HEADERS} ${generated})
target_compile_definitions(lanewise_icd PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(lanewise_icd PRIVATE own_fmt lanewise_driver)
target_link_options(lanewise_icd PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit)
if(NOT LANEWISE_SANITIZE)
  target_link_options(lanewise_icd PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
endif()

# The loader searches share/vulkan, so an installed manifest goes elsewhere, or it would be every program's driver.
foreach(folder share/vulkan/icd.d share/lanewise)
  file(RELATIVE_PATH to_library ${PROJECT_BINARY_DIR}/${folder} ${PROJECT_BINARY_DIR}/lib/lanewise)
  configure_file(manifest.json.in ${PROJECT_BINARY_DIR}/${folder}/lanewise_icd.json @ONLY)
endforeach()
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_DATADIR}/lanewise ${CMAKE_INSTALL_FULL_LIBDIR}/lanewise)
configure_file(manifest.json.in installed/lanewise_icd.json @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/lanewise_icd.json DESTINATION ${CMAKE_INSTALL_DATADIR}/lanewise)
install(TARGETS lanewise_icd DESTINATION ${CMAKE_INSTALL_LIBDIR}/lanewise)
