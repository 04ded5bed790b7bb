cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 DESCRIPTION "GPU shaders on a CPU, as vector code" LANGUAGES C CXX)

option(LANEWISE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_WERROR "Treat warnings as errors" OFF)
set(LANEWISE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Room.cmake)

find_package(fmt REQUIRED)
find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(Threads REQUIRED)
# Debian has it as an archive, and conda-forge as a shared library.
set(spirv_tools SPIRV-Tools)
if(TARGET SPIRV-Tools-static)
  set(spirv_tools SPIRV-Tools-static)
endif()

if(LANEWISE_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  add_custom_target(lanewise_tests)
endif()

# Each room uses only rooms before it.
set(rooms base spirv passes front/glsl front/tgsi front/rs runtime raster back/cpu back/reference back/vulkan
  symbols check debug script amber exec driver hooks api job cli)
foreach(room IN LISTS rooms)
  add_subdirectory(src/${room})
endforeach()
include(cmake/Install.cmake)
include(cmake/LanewiseShaders.cmake)
add_subdirectory(packaging)

if(LANEWISE_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
