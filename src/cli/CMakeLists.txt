find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(edit_library edit REQUIRED)

lanewise_room(USES job debug exec LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json ${edit_library})
target_compile_definitions(lanewise_cli PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
file(RELATIVE_PATH to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
target_compile_definitions(lanewise_cli PRIVATE LANEWISE_PATH_TO_DATA="${to_data}")
# CLI11 takes long to optimise, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(lanewise main.cpp)
add_executable(Lanewise::program ALIAS lanewise)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(lanewise PROPERTIES EXPORT_NAME program INSTALL_RPATH $ORIGIN/${to_libraries}/lanewise)
target_link_libraries(lanewise PRIVATE own_fmt lanewise_cli)
# Relocating LLVM's 150,000 pointers would be a third of a small run.
target_link_options(lanewise PRIVATE -no-pie LINKER:--gc-sections LINKER:--exclude-libs,ALL)
