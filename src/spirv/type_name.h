// Types as a shader's author knows them.
#pragma once

#include <lanewise/spirv/layout.h>

namespace lanewise::spirv {

// As GLSL spells it: "uvec2", "mat4x3[8]", "Particle[]", "image2D".
std::string type_name(const Module& module, const Layout& layout);

std::string vector_type_name(ScalarType component, uint32_t count);

}  // namespace lanewise::spirv
