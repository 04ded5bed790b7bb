// Replicated composites, which name one value for all of their parts.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// The instruction that lists every part instead; nothing for an opcode that does not replicate.
std::optional<spv::Op> spelled_out_opcode(spv::Op opcode);

// How many parts that instruction lists. `array_length` counts only for an array. Refuses more than it can hold.
Result<uint64_t> replicated_count(const Module& module, const Instruction& replicated, uint64_t array_length);

}  // namespace lanewise::spirv
