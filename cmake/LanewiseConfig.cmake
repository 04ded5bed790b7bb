# find_package(Lanewise) gives Lanewise::spirv, the library behind <lanewise/spirv/…>.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(SPIRV-Headers)
find_dependency(SPIRV-Tools)
include(${CMAKE_CURRENT_LIST_DIR}/LanewiseTargets.cmake)
