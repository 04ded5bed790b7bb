find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-19)
if(LLVM_VERSION_MAJOR LESS 19)
  message(FATAL_ERROR "Lanewise needs LLVM 19 or newer, and found ${LLVM_PACKAGE_VERSION} in ${LLVM_DIR}")
endif()
llvm_map_components_to_libnames(llvm_libraries OrcJIT Passes X86CodeGen AArch64CodeGen)
# An installed package defines this target anew, so that its user may choose LLVM's shared library.
add_library(Lanewise::llvm INTERFACE IMPORTED GLOBAL)
target_link_libraries(Lanewise::llvm INTERFACE ${llvm_libraries})

lanewise_room(USES raster LIBRARIES Lanewise::llvm)
target_include_directories(lanewise_back_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

# conda-forge's assembler lets the linker relax a `push`, and Debian 12's linker turns that into a `call`.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT LLVM_DIR MATCHES "^/usr/lib")
  target_link_options(lanewise_back_cpu INTERFACE LINKER:--no-relax)
endif()
