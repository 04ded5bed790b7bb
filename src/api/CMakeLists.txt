lanewise_room(USES front/glsl front/tgsi front/rs back/cpu back/reference back/vulkan script EXCEPT c)

# The C API. It hides all else, LLVM included, so its user may have an LLVM of its own.
file(GLOB sources CONFIGURE_DEPENDS c/*.cpp)
add_library(lanewise_c SHARED ${sources})
add_library(Lanewise::c ALIAS lanewise_c)
lanewise_join_by_folder(lanewise_c ${sources})
set_target_properties(lanewise_c PROPERTIES OUTPUT_NAME lanewise EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0
  INSTALL_RPATH $ORIGIN/lanewise LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map)
target_compile_definitions(lanewise_c PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
target_include_directories(lanewise_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(lanewise_c PRIVATE own_fmt lanewise_api)
target_link_options(lanewise_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/c/exports.map
  LINKER:--gc-sections LINKER:-z,nodelete)
