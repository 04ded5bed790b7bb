// A file in Shadertoy's style has a mainImage(), and takes its uniforms and textures for granted.
#pragma once

#include "front/glsl/compile.h"

namespace lanewise {

// Any other GLSL is compiled as it is.
Result<spirv::Module> compile_glsl_file(const std::shared_ptr<const Source>& source, const glsl::Options& options);

// Its rows count from the bottom.
bool is_shadertoy(const spirv::Module& module);

}  // namespace lanewise
