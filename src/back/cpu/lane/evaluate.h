// What the arithmetic operations compute, on single numbers and on ranges.
#pragma once

#include <optional>
#include <span>

#include "back/cpu/lane/ir.h"

namespace lanewise::cpu::lane {

// The node's value if its operands had these bits. Nothing for what is not arithmetic, and nothing where the result
// may depend on the CPU: folding must not change what a kernel computes.
std::optional<uint64_t> evaluate(const Node& node, std::span<const uint64_t> operands);

// A power of two that divides the value in every lane.
uint32_t alignment_of(const Node* value);

// From the ranges of its operands.
Range range_of(const Node& node);

}  // namespace lanewise::cpu::lane
