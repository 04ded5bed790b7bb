// Names and operand kinds, from tables that the build makes from the Khronos grammar.
#pragma once

#include <string_view>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// "OpIAdd".
std::string_view opcode_name(spv::Op opcode);
// "Float64" for ("Capability", 10); empty if the grammar has no such value.
std::string_view enumerant_name(std::string_view kind, uint32_t value);
// "Sqrt" for ("GLSL.std.450", 31); empty if the grammar has no such set or instruction.
std::string_view extended_instruction_name(std::string_view set, uint32_t number);

}  // namespace lanewise::spirv
