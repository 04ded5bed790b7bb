# What `cmake --install` installs: the program, its manual and examples, and the SPIR-V IR as Lanewise::spirv.
include(CMakePackageConfigHelpers)

install(TARGETS lanewise)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Lanewise)
set_target_properties(lanewise_base PROPERTIES EXPORT_NAME base)
set_target_properties(lanewise_spirv PROPERTIES EXPORT_NAME spirv)
target_compile_features(lanewise_base INTERFACE cxx_std_20)
install(TARGETS lanewise_base lanewise_spirv EXPORT LanewiseTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lanewise TYPE INCLUDE)
install(EXPORT LanewiseTargets NAMESPACE Lanewise:: DESTINATION ${package_folder})
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/LanewiseConfig.cmake ${PROJECT_BINARY_DIR}/LanewiseConfigVersion.cmake DESTINATION ${package_folder})
