#include "back/cpu/lane/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/half.h"

namespace lanewise::cpu::lane {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;
using Bits = std::optional<uint64_t>;

uint64_t reversed(uint64_t bits, uint32_t width) {
  uint64_t result = 0;
  for (uint32_t bit = 0; bit < width; ++bit) result |= (bits >> bit & 1) << (width - 1 - bit);
  return result;
}

template <typename Integer>
uint64_t as_float(Integer value, Type type) {
  if (type == Type::f32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return std::bit_cast<uint64_t>(static_cast<double>(value));
}

Bits evaluate_integer(const Node& node, uint64_t a, uint64_t b) {
  const Type type = node.operands[0]->type;
  const uint32_t width = bit_width(type);
  const Wide signed_a = sign_extend(a, type);
  const Wide signed_b = sign_extend(b, type);
  switch (node.op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::umul_high: return UnsignedWide{a} * b >> width;
    case Op::smul_high: return signed_a * signed_b >> width;
    case Op::udiv: return b == 0 ? a : a / b;
    case Op::sdiv: return b == 0 ? signed_a : signed_a / signed_b;
    case Op::urem: return b == 0 ? 0 : a % b;
    case Op::srem: return b == 0 ? 0 : signed_a % signed_b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return a << b % width;
    case Op::lshr: return a >> b % width;
    case Op::ashr: return signed_a >> b % width;
    case Op::umin: return std::min(a, b);
    case Op::umax: return std::max(a, b);
    case Op::smin: return std::min(signed_a, signed_b);
    case Op::smax: return std::max(signed_a, signed_b);
    case Op::popcount: return std::popcount(a);
    case Op::leading_zeros: return width - std::bit_width(a);
    case Op::trailing_zeros: return std::min<uint32_t>(std::countr_zero(a), width);
    case Op::bit_reverse: return reversed(a, width);
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::ult: return a < b;
    case Op::ule: return a <= b;
    case Op::slt: return signed_a < signed_b;
    case Op::sle: return signed_a <= signed_b;
    case Op::zext:
    case Op::narrow: return a;
    case Op::sext: return signed_a;
    case Op::stof: return as_float(sign_extend(a, type), node.type);
    case Op::utof: return as_float(a, node.type);
    case Op::half_to_float: return std::bit_cast<uint32_t>(float_from_half(a));
    default: return std::nullopt;
  }
}

Bits float_to_integer(double value, Type type, bool is_signed) {
  const double whole = std::trunc(value);
  const double end = std::ldexp(1.0, static_cast<int>(bit_width(type)) - (is_signed ? 1 : 0));
  if (!(whole < end && whole >= (is_signed ? -end : 0))) return std::nullopt;
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole);
}

template <typename Float, typename Word>
Bits evaluate_float(const Node& node, std::span<const uint64_t> operands) {
  const auto operand = [&](size_t index) {
    return index < operands.size() ? std::bit_cast<Float>(static_cast<Word>(operands[index])) : Float{};
  };
  const auto bits = [](Float value) { return std::bit_cast<Word>(value); };
  const Float a = operand(0);
  const Float b = operand(1);
  switch (node.op) {
    case Op::fadd: return bits(a + b);
    case Op::fsub: return bits(a - b);
    case Op::fmul: return bits(a * b);
    case Op::fdiv: return bits(a / b);
    case Op::fneg: return bits(-a);
    case Op::fabs: return bits(std::fabs(a));
    case Op::fmin: return bits(std::fmin(a, b));
    case Op::fmax: return bits(std::fmax(a, b));
    case Op::sqrt: return bits(std::sqrt(a));
    case Op::floor: return bits(std::floor(a));
    case Op::ceil: return bits(std::ceil(a));
    case Op::trunc: return bits(std::trunc(a));
    case Op::round_even: return bits(std::nearbyint(a));
    case Op::feq: return a == b;
    case Op::flt: return a < b;
    case Op::fle: return a <= b;
    case Op::fconvert: return as_float(a, node.type);
    case Op::ftos: return float_to_integer(a, node.type, true);
    case Op::ftou: return float_to_integer(a, node.type, false);
    case Op::float_to_half: return half_from_double(a);
    default: return std::nullopt;
  }
}

uint32_t low_zero_bits(const Node* value, uint32_t depth) {
  constexpr uint32_t most = 16;
  if (value->is_constant()) return std::min<uint32_t>(std::countr_zero(value->immediate), most);
  const auto of_operand = [&](size_t index) {
    return depth == 0 ? 0 : low_zero_bits(value->operands[index], depth - 1);
  };
  switch (value->op) {
    case Op::add:
    case Op::sub: return std::min(of_operand(0), of_operand(1));
    case Op::mul: return std::min(of_operand(0) + of_operand(1), most);
    default: return 0;
  }
}

// Exact bounds, taken modulo the type if that keeps them in order.
Range wrapped(UnsignedWide low, UnsignedWide high, Type type) {
  const uint32_t width = bit_width(type);
  if (low >> width != high >> width) return {0, all_ones(type)};
  return {static_cast<uint64_t>(low) & all_ones(type), static_cast<uint64_t>(high) & all_ones(type)};
}

uint64_t fill_below(uint64_t bits) { return bits == 0 ? 0 : ~uint64_t{0} >> std::countl_zero(bits); }

Range truth_range(bool is_always_true, bool is_always_false) {
  return {is_always_true ? 1U : 0U, is_always_false ? 0U : 1U};
}

Range binary_range(Op op, Type type, Range a, Range b) {
  const Range any = {0, all_ones(type)};
  const UnsignedWide modulus = UnsignedWide{1} << bit_width(type);
  const auto is_positive = [&](Range range) { return range.high <= any.high / 2; };
  const bool is_plain_shift = b.high < bit_width(type);
  const bool are_apart = a.high < b.low || b.high < a.low;
  const bool is_one_value = a.high <= b.low && b.high <= a.low;
  switch (op) {
    case Op::add: return wrapped(UnsignedWide{a.low} + b.low, UnsignedWide{a.high} + b.high, type);
    case Op::sub: return wrapped(modulus + a.low - b.high, modulus + a.high - b.low, type);
    case Op::mul: return wrapped(UnsignedWide{a.low} * b.low, UnsignedWide{a.high} * b.high, type);
    case Op::udiv: return {a.low / std::max<uint64_t>(b.high, 1), a.high / std::max<uint64_t>(b.low, 1)};
    case Op::urem: return {0, std::min(a.high, std::max<uint64_t>(b.high, 1) - 1)};
    case Op::bit_and: {
      // A mask of the low bits, within one period.
      const bool keeps_order = b.low == b.high && b.low == fill_below(b.low) && (a.low | b.low) == (a.high | b.low);
      return keeps_order ? Range{a.low & b.low, a.high & b.low} : Range{0, std::min(a.high, b.high)};
    }
    case Op::bit_or: return {std::max(a.low, b.low), fill_below(a.high | b.high)};
    case Op::bit_xor: return {0, fill_below(a.high | b.high)};
    case Op::shl:
      return is_plain_shift ? wrapped(UnsignedWide{a.low} << b.low, UnsignedWide{a.high} << b.high, type) : any;
    case Op::lshr: return is_plain_shift ? Range{a.low >> b.high, a.high >> b.low} : Range{0, a.high};
    case Op::umin: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::umax: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::smax: return is_positive(a) || is_positive(b) ? Range{0, any.high / 2} : any;
    case Op::eq: return truth_range(is_one_value, are_apart);
    case Op::ne: return truth_range(are_apart, is_one_value);
    case Op::ult: return truth_range(a.high < b.low, a.low >= b.high);
    case Op::ule: return truth_range(a.high <= b.low, a.low > b.high);
    default: return any;
  }
}

}  // namespace

std::optional<uint64_t> evaluate(const Node& node, std::span<const uint64_t> operands) {
  if (effect_of(node.op) != Effect::pure || operands.empty()) return std::nullopt;
  if (node.op == Op::bitcast) return operands[0];
  if (node.op == Op::select) return operands[0] != 0 ? operands[1] : operands[2];
  if (node.operands[0]->type == Type::f32) return evaluate_float<float, uint32_t>(node, operands);
  if (node.operands[0]->type == Type::f64) return evaluate_float<double, uint64_t>(node, operands);
  const Bits bits = evaluate_integer(node, operands[0], operands.size() > 1 ? operands[1] : 0);
  return bits ? Bits(*bits & all_ones(node.type)) : bits;
}

uint32_t alignment_of(const Node* value) { return 1U << low_zero_bits(value, 4); }

Range range_of(const Node& node) {
  const Range any = {0, all_ones(node.type)};
  const auto operand = [&](size_t index) { return node.operands[index]->range; };
  if (is_float(node.type) || effect_of(node.op) != Effect::pure) return any;
  switch (node.op) {
    case Op::constant: return {node.immediate, node.immediate};
    case Op::lane: return {0, node.immediate - 1};
    case Op::batch: return {BatchRun::of(node).first, BatchRun::of(node).end - 1};
    case Op::zext: return operand(0);
    case Op::narrow: return wrapped(operand(0).low, operand(0).high, node.type);
    case Op::select: return {std::min(operand(1).low, operand(2).low), std::max(operand(1).high, operand(2).high)};
    case Op::popcount:
    case Op::leading_zeros:
    case Op::trailing_zeros: return {0, bit_width(node.type)};
    case Op::bit_and:
    case Op::urem: {
      const Range range = binary_range(node.op, node.type, operand(0), operand(1));
      const uint64_t divisor = node.operands[1]->is_constant() ? node.operands[1]->immediate : 1;
      const uint64_t steps = alignment_of(node.operands[0]) | (node.op == Op::urem ? divisor : 0);
      return {range.low, range.high - range.high % (steps & -steps)};
    }
    default: return node.operands.size() == 2 ? binary_range(node.op, node.type, operand(0), operand(1)) : any;
  }
}

}  // namespace lanewise::cpu::lane
