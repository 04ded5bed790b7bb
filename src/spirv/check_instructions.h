// What a front end tells a checker, in instructions that change nothing.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewise::spirv {

constexpr std::string_view check_instructions = "NonSemantic.Lanewise.Check";
// The index must be below the length. Its operands are the name of what is indexed, the index and the length.
constexpr uint32_t check_index = 1;

}  // namespace lanewise::spirv
