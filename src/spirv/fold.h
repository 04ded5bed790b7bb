// What OpSpecConstantOp's operations compute on scalars.
#pragma once

#include <optional>

#include <lanewise/spirv/instruction.h>

namespace lanewise::spirv {

struct ScalarValue {
  uint64_t bits = 0;  // zero-extended
  uint32_t width = 32;
};

// Of the nearest float that is 16, 32 or 64 bits wide.
uint64_t float_bits(double real, uint32_t width);

// What an entry point's execution modes ask of floats. Each is a set of widths, joined by `|`.
struct FloatModes {
  uint32_t toward_zero = 0;
  uint32_t flushed = 0;
};

// Nothing if shaders may not use the opcode with that many operands. The caller cuts the result to `result_width`.
std::optional<uint64_t> fold(spv::Op opcode, uint32_t result_width, std::span<const ScalarValue> operands,
                             FloatModes modes);

}  // namespace lanewise::spirv
