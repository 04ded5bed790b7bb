// Makes up for what glslang leaves out of AMD's extensions.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::glsl {

// Lines to put before a shader's text, which give it the function that glslang lacks.
std::string_view amd_preamble(std::string_view text);

// Adds the extensions, capabilities and decorations without which the module is not valid.
void complete_amd_declarations(spirv::Module& module);

}  // namespace lanewise::glsl
