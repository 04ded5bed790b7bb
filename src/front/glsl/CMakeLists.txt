find_package(glslang REQUIRED)

lanewise_room(USES spirv LIBRARIES glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)
