lanewise_room(USES spirv LIBRARIES ${CMAKE_DL_LIBS} EXCEPT clang)

file(GLOB headers CONFIGURE_DEPENDS runtime/*.rsh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(rows "")
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  file(READ ${header} text)
  string(APPEND rows "{\"${name}\", R\"rsh(${text})rsh\"},\n")
endforeach()
file(CONFIGURE OUTPUT runtime_headers.inc CONTENT "@rows@" @ONLY)
target_include_directories(lanewise_front_rs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(lanewise_front_rs PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")

# The loader finds the parser by a program's run path.
set(module_folder ${CMAKE_INSTALL_LIBDIR}/lanewise)
target_link_options(lanewise_front_rs INTERFACE $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${module_folder}>)
if(NOT PROJECT_IS_TOP_LEVEL)
  target_link_options(lanewise_front_rs INTERFACE $<BUILD_INTERFACE:LINKER:-rpath,${CMAKE_BUILD_RPATH}>)
endif()

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_library(LANEWISE_CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(NOT LANEWISE_CLANG_LIBRARY OR NOT EXISTS ${LLVM_INCLUDE_DIR}/clang/Tooling/Tooling.h)
  message(STATUS "Clang's library is missing, so RenderScript will be refused")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS clang/*.cpp)
add_library(renderscript_parser MODULE ${sources})
lanewise_join_by_folder(renderscript_parser ${sources})
set_target_properties(renderscript_parser PROPERTIES
  OUTPUT_NAME lanewise-renderscript-${PROJECT_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BUILD_RPATH}
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(renderscript_parser SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Clang's headers take long to optimise, and the time goes to its library.
target_compile_options(renderscript_parser PRIVATE -O0)
target_link_libraries(renderscript_parser PRIVATE lanewise_base SPIRV-Headers::SPIRV-Headers ${LANEWISE_CLANG_LIBRARY} LLVM)
add_dependencies(lanewise_front_rs renderscript_parser)
install(TARGETS renderscript_parser DESTINATION ${module_folder})
