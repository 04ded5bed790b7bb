// Instructions as a shader's author would speak of them.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::check {

// "a division", "sqrt()", or else SPIR-V's own name.
std::string operation_name(const spirv::Module& module, const spirv::Instruction& instruction);

}  // namespace lanewise::check
