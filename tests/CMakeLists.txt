lanewise_test_program(base_tests FOLDERS base ROOMS base)

find_package(SPIRV-Tools REQUIRED)
lanewise_test_program(ir_tests FOLDERS spirv passes front support ROOMS passes front/glsl)
target_link_libraries(ir_tests PRIVATE SPIRV-Tools-static)

lanewise_test_program(runtime_tests FOLDERS runtime amber ROOMS runtime amber)

lanewise_test_program(reference_tests FOLDERS back/reference check ROOMS check front/glsl)
target_sources(reference_tests PRIVATE support/modules.cpp)

# One program for all that links LLVM, which is slow to do.
lanewise_test_program(device_tests FOLDERS back/cpu api hooks job ROOMS job hooks)
target_sources(device_tests PRIVATE support/corpus.cpp support/modules.cpp)

# An ordinary Vulkan program, which the loader gives the driver to.
find_library(LANEWISE_VULKAN_LOADER vulkan REQUIRED)
lanewise_test_program(driver_tests FOLDERS driver ROOMS front/glsl)
target_include_directories(driver_tests SYSTEM PRIVATE ${LANEWISE_VULKAN_HEADERS})
target_compile_definitions(driver_tests PRIVATE LANEWISE_BINARY_DIR="${PROJECT_BINARY_DIR}"
  LANEWISE_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
target_link_libraries(driver_tests PRIVATE ${LANEWISE_VULKAN_LOADER})
add_dependencies(driver_tests lanewise_icd)

add_subdirectory(fuzz)
add_subdirectory(differential)
target_link_libraries(device_tests PRIVATE differential_tester)
