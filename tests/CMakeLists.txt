lanewise_test_program(base_tests FOLDERS base ROOMS base)

lanewise_test_program(ir_tests FOLDERS spirv passes front support ROOMS passes front/glsl)
target_link_libraries(ir_tests PRIVATE ${spirv_tools})

lanewise_test_program(runtime_tests FOLDERS runtime amber ROOMS runtime amber)

lanewise_test_program(reference_tests FOLDERS back/reference check ROOMS check front/glsl)
target_sources(reference_tests PRIVATE support/modules.cpp)

# One program for all that links LLVM, which is slow to do.
lanewise_test_program(device_tests FOLDERS back/cpu api hooks job ROOMS job hooks)
target_sources(device_tests PRIVATE support/corpus.cpp support/modules.cpp)

lanewise_test_program(embedding_tests FOLDERS embedding ROOMS c)

# An ordinary Vulkan program, which the loader gives the driver to.
find_library(LANEWISE_VULKAN_LOADER vulkan REQUIRED)
lanewise_test_program(driver_tests FOLDERS driver ROOMS front/glsl)
target_include_directories(driver_tests SYSTEM PRIVATE ${LANEWISE_VULKAN_HEADERS})
target_compile_definitions(driver_tests PRIVATE LANEWISE_BINARY_DIR="${PROJECT_BINARY_DIR}"
  LANEWISE_VULKAN_REGISTRY="${LANEWISE_VULKAN_REGISTRY}" LANEWISE_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
target_link_libraries(driver_tests PRIVATE ${LANEWISE_VULKAN_LOADER})
add_dependencies(driver_tests lanewise_icd)

# VkFFT is a header, and makes its shaders with glslang, whose set of archives varies. Neither suits a sanitizer.
if(NOT LANEWISE_SANITIZE)
  find_path(LANEWISE_VKFFT_HEADERS vkFFT.h REQUIRED)
  find_path(LANEWISE_GLSLANG_HEADERS glslang_c_interface.h PATH_SUFFIXES glslang/Include REQUIRED)
  foreach(name glslang SPIRV MachineIndependent GenericCodeGen OSDependent OGLCompiler glslang-default-resource-limits
               SPIRV-Tools-opt SPIRV-Tools)
    find_library(LANEWISE_ARCHIVE_${name} ${name})
    if(LANEWISE_ARCHIVE_${name})
      list(APPEND glslang_archives ${LANEWISE_ARCHIVE_${name}})
    endif()
  endforeach()
  add_executable(vkfft EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/vkfft.cpp)
  target_include_directories(vkfft SYSTEM PRIVATE ${LANEWISE_VKFFT_HEADERS} ${LANEWISE_GLSLANG_HEADERS})
  target_compile_definitions(vkfft PRIVATE VKFFT_BACKEND=0)
  target_compile_options(vkfft PRIVATE -O0)
  target_link_libraries(vkfft PRIVATE "$<LINK_GROUP:RESCAN,${glslang_archives}>" ${LANEWISE_VULKAN_LOADER} Threads::Threads)
  # This leaves a driver or a layer free to load a newer one.
  target_link_options(vkfft PRIVATE -static-libstdc++)
  add_dependencies(lanewise_tests vkfft)
endif()

if(LANEWISE_SANITIZE)
  add_library(sanitizer_settings MODULE EXCLUDE_FROM_ALL support/sanitizer_settings.c)
  # Every program that a test starts gets it.
  set_target_properties(sanitizer_settings PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
  add_dependencies(lanewise_tests sanitizer_settings)
endif()

add_subdirectory(fuzz)
add_subdirectory(differential)
target_link_libraries(device_tests PRIVATE differential_tester)
