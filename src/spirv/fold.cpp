#include "spirv/fold.h"

#include <bit>
#include <cmath>

#include "base/half.h"
#include "spirv/bits.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

double real_of(ScalarValue value) {
  if (value.width == 16) return float_from_half(static_cast<uint16_t>(value.bits));
  if (value.width == 32) return std::bit_cast<float>(static_cast<uint32_t>(value.bits));
  return std::bit_cast<double>(value.bits);
}

double quantize_to_half(double real) {
  constexpr double least_normal_half = 0x1p-14;
  const double rounded = float_from_half(half_from_double(real));
  return std::abs(rounded) < least_normal_half ? std::copysign(0.0, real) : rounded;
}

ScalarValue flushed(ScalarValue value, FloatModes modes) {
  const double least_normal = value.width == 16 ? 0x1p-14 : value.width == 32 ? 0x1p-126 : 0x1p-1022;
  if ((modes.flushed & value.width) != 0 && std::abs(real_of(value)) < least_normal) {
    value.bits &= uint64_t{1} << (value.width - 1);
  }
  return value;
}

uint64_t convert_float(ScalarValue value, uint32_t width, FloatModes modes) {
  const double exact = real_of(flushed(value, modes));
  ScalarValue result = {float_bits(exact, width), width};
  if ((modes.toward_zero & width) != 0 && std::abs(real_of(result)) > std::abs(exact)) --result.bits;
  return flushed(result, modes).bits;
}

// Dividing by -1 is apart in both, because the least integer would overflow.
uint64_t signed_quotient(int64_t a, int64_t b) {
  if (b == -1) return 0 - static_cast<uint64_t>(a);
  return b == 0 ? 0 : a / b;
}

int64_t signed_remainder(int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }

int64_t signed_modulo(int64_t a, int64_t b) {
  const int64_t remainder = signed_remainder(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

std::optional<uint64_t> fold_unary(Op opcode, uint32_t result_width, ScalarValue value, FloatModes modes) {
  switch (opcode) {
    case Op::OpSConvert: return sign_extend(value.bits, value.width);
    case Op::OpUConvert: return value.bits;
    case Op::OpFConvert: return convert_float(value, result_width, modes);
    case Op::OpQuantizeToF16: return float_bits(quantize_to_half(real_of(value)), result_width);
    case Op::OpSNegate: return 0 - value.bits;
    case Op::OpNot:
    case Op::OpLogicalNot: return ~value.bits;
    default: return std::nullopt;
  }
}

std::optional<uint64_t> fold_binary(Op opcode, ScalarValue left, ScalarValue right) {
  const uint64_t a = left.bits;
  const uint64_t b = right.bits;
  const int64_t signed_a = sign_extend(a, left.width);
  const int64_t signed_b = sign_extend(b, right.width);
  switch (opcode) {
    case Op::OpIAdd: return a + b;
    case Op::OpISub: return a - b;
    case Op::OpIMul: return a * b;
    case Op::OpUDiv: return b == 0 ? 0 : a / b;
    case Op::OpUMod: return b == 0 ? 0 : a % b;
    case Op::OpSDiv: return signed_quotient(signed_a, signed_b);
    case Op::OpSRem: return signed_remainder(signed_a, signed_b);
    case Op::OpSMod: return signed_modulo(signed_a, signed_b);
    case Op::OpShiftLeftLogical: return a << (b % left.width);
    case Op::OpShiftRightLogical: return a >> (b % left.width);
    case Op::OpShiftRightArithmetic: return signed_a >> (b % left.width);
    case Op::OpBitwiseOr:
    case Op::OpLogicalOr: return a | b;
    case Op::OpBitwiseAnd:
    case Op::OpLogicalAnd: return a & b;
    case Op::OpBitwiseXor: return a ^ b;
    case Op::OpIEqual:
    case Op::OpLogicalEqual: return a == b;
    case Op::OpINotEqual:
    case Op::OpLogicalNotEqual: return a != b;
    case Op::OpULessThan: return a < b;
    case Op::OpULessThanEqual: return a <= b;
    case Op::OpUGreaterThan: return a > b;
    case Op::OpUGreaterThanEqual: return a >= b;
    case Op::OpSLessThan: return signed_a < signed_b;
    case Op::OpSLessThanEqual: return signed_a <= signed_b;
    case Op::OpSGreaterThan: return signed_a > signed_b;
    case Op::OpSGreaterThanEqual: return signed_a >= signed_b;
    default: return std::nullopt;
  }
}

}  // namespace

uint64_t float_bits(double real, uint32_t width) {
  if (width == 16) return half_from_double(real);
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(real));
  return std::bit_cast<uint64_t>(real);
}

std::optional<uint64_t> fold(Op opcode, uint32_t result_width, std::span<const ScalarValue> operands,
                             FloatModes modes) {
  if (operands.size() == 1) return fold_unary(opcode, result_width, operands[0], modes);
  if (operands.size() == 2) return fold_binary(opcode, operands[0], operands[1]);
  if (operands.size() == 3 && opcode == Op::OpSelect) return operands[operands[0].bits != 0 ? 1 : 2].bits;
  return std::nullopt;
}

}  // namespace lanewise::spirv
