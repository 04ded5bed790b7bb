// Integer dot products. Only the addition of the accumulator saturates: any other overflow is undefined, and wraps.
#include "back/cpu/lower/operation.h"

namespace lanewise::cpu::lowering {
namespace {

enum class Sign : uint8_t { is_unsigned, is_signed };

// A scalar is four packed bytes.
Values dot_factors(const Operation& op, size_t index, Sign sign) {
  const bool is_signed = sign == Sign::is_signed;
  Values factors = op.scalars(index);
  if (factors.size() == 1) {
    const Value word = factors.front();
    factors.clear();
    for (uint32_t low = 0; low < 32; low += 8) {
      factors.push_back(is_signed ? signed_shift_right(word << (24 - low), 24) : word >> low & 0xFF);
    }
  }
  for (Value& factor : factors) factor = factor.resize(op.result_type(), is_signed);
  return factors;
}

Value integer_dot(const Operation& op, Sign first, Sign second) {
  const Values a = dot_factors(op, 0, first);
  const Values b = dot_factors(op, 1, second);
  Value sum = a[0] * b[0];
  for (size_t index = 1; index < a.size(); ++index) sum = sum + a[index] * b[index];
  return sum;
}

Value unsigned_saturating_sum(Value a, Value b) { return min(a, ~b) + b; }

Value signed_saturating_sum(Value a, Value b) {
  const Value sum = a + b;
  const Value limit = signed_shift_right(a, bit_width(a.type()) - 1) ^ (lane::all_ones(a.type()) >> 1);
  return select(signed_less((a ^ sum) & (b ^ sum), 0), limit, sum);
}

}  // namespace

bool lower_integer_dot(const Operation& op) {
  using enum Sign;
  switch (op.opcode()) {
    case OpSDot: return op.give(integer_dot(op, is_signed, is_signed));
    case OpUDot: return op.give(integer_dot(op, is_unsigned, is_unsigned));
    case OpSUDot: return op.give(integer_dot(op, is_signed, is_unsigned));
    case OpSDotAccSat: return op.give(signed_saturating_sum(integer_dot(op, is_signed, is_signed), op.scalar(2)));
    case OpUDotAccSat: return op.give(unsigned_saturating_sum(integer_dot(op, is_unsigned, is_unsigned), op.scalar(2)));
    case OpSUDotAccSat: return op.give(signed_saturating_sum(integer_dot(op, is_signed, is_unsigned), op.scalar(2)));
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
