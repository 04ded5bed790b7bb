// Integer, float and logical operations that work component by component.
#include <bit>

#include "back/cpu/lower/maths.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/rounding.h"

namespace lanewise::cpu::lowering {
namespace {

enum class Operands : uint8_t { in_order, swapped };

bool compare(const Operation& op, Op relation, Operands order) {
  return op.each(
      [&](Value a, Value b) { return order == Operands::swapped ? apply(relation, b, a) : apply(relation, a, b); });
}

bool shift(const Operation& op, Op direction) {
  return op.each([&](Value base, Value count) { return apply(direction, base, count.resize(base.type())); });
}

// Takes the sign of the divisor.
Value signed_modulo(Value a, Value b) {
  const Node& divisor = *b.node();
  if (divisor.is_constant() && std::has_single_bit(divisor.immediate) &&
      lane::sign_extend(divisor.immediate, divisor.type) > 0) {
    return a & (b - 1);
  }
  const Value remainder = apply(Op::srem, a, b);
  return select(~equal(remainder, 0) & signed_less(remainder ^ b, 0), remainder + b, remainder);
}

Value float_remainder(Value a, Value b, Op rounding) {
  const Unfused unfused(a);
  return a - b * (a / b).apply(rounding);
}

// The low `count` bits, for a count up to the whole width.
Value low_bits(Value count) { return select(count < bit_width(count.type()), (1 << count) - 1, -1); }

Value insert_field(Value base, Value field, Value offset, Value count) {
  offset = offset.resize(base.type());
  const Value mask = low_bits(count.resize(base.type())) << offset;
  return (base & ~mask) | ((field << offset) & mask);
}

Value extract_unsigned_field(Value base, Value offset, Value count) {
  return (base >> offset.resize(base.type())) & low_bits(count.resize(base.type()));
}

Value extract_signed_field(Value base, Value offset, Value count) {
  const Value unused = bit_width(base.type()) - count.resize(base.type());
  return select(equal(count, 0), 0, signed_shift_right(base << (unused - offset.resize(base.type())), unused));
}

// The result is a struct of the low parts and the high parts.
template <typename High>
bool extended(const Operation& op, Op low, const High& high) {
  const Values a = op.scalars(0);
  const Values b = op.scalars(1);
  Values results(a.size() * 2);
  for (size_t index = 0; index < a.size(); ++index) {
    results[index] = apply(low, a[index], b[index]);
    results[a.size() + index] = high(a[index], b[index]).resize(a[index].type());
  }
  return op.give(std::move(results));
}

bool reduce(const Operation& op, Op combine) {
  const Values components = op.scalars(0);
  Value result = components.front();
  for (size_t index = 1; index < components.size(); ++index) result = apply(combine, result, components[index]);
  return op.give(result);
}

bool each_rounded(const Operation& op, Op arithmetic) {
  return op.each([&](Value a, Value b) { return apply_rounded(arithmetic, a, b, op.mode.rounding); });
}

bool lower_integer(const Operation& op) {
  switch (op.opcode()) {
    case OpSNegate: return op.each([](Value a) { return -a; });
    case OpIAdd: return op.each(Op::add);
    case OpISub: return op.each(Op::sub);
    case OpIMul: return op.each(Op::mul);
    case OpUDiv: return op.each(Op::udiv);
    case OpSDiv: return op.each(Op::sdiv);
    case OpUMod: return op.each(Op::urem);
    case OpSRem: return op.each(Op::srem);
    case OpSMod: return op.each(signed_modulo);
    case OpIAddCarry: return extended(op, Op::add, [](Value a, Value b) { return a + b < a; });
    case OpISubBorrow: return extended(op, Op::sub, [](Value a, Value b) { return a < b; });
    case OpUMulExtended: return extended(op, Op::mul, [](Value a, Value b) { return apply(Op::umul_high, a, b); });
    case OpSMulExtended: return extended(op, Op::mul, [](Value a, Value b) { return apply(Op::smul_high, a, b); });
    default: return false;
  }
}

bool lower_bitwise(const Operation& op) {
  switch (op.opcode()) {
    case OpShiftLeftLogical: return shift(op, Op::shl);
    case OpShiftRightLogical: return shift(op, Op::lshr);
    case OpShiftRightArithmetic: return shift(op, Op::ashr);
    case OpBitwiseOr:
    case OpLogicalOr: return op.each(Op::bit_or);
    case OpBitwiseAnd:
    case OpLogicalAnd: return op.each(Op::bit_and);
    case OpBitwiseXor: return op.each(Op::bit_xor);
    case OpNot:
    case OpLogicalNot: return op.each([](Value a) { return ~a; });
    case OpAny: return reduce(op, Op::bit_or);
    case OpAll: return reduce(op, Op::bit_and);
    case OpBitFieldInsert: return op.each(insert_field);
    case OpBitFieldUExtract: return op.each(extract_unsigned_field);
    case OpBitFieldSExtract: return op.each(extract_signed_field);
    case OpBitReverse: return op.each(Op::bit_reverse);
    case OpBitCount: return op.each([&](Value a) { return a.apply(Op::popcount).resize(op.result_type()); });
    default: return false;
  }
}

bool lower_float(const Operation& op) {
  switch (op.opcode()) {
    case OpFNegate: return op.each(Op::fneg);
    case OpFAdd: return each_rounded(op, Op::fadd);
    case OpFSub: return each_rounded(op, Op::fsub);
    case OpFMul:
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar: return each_rounded(op, Op::fmul);
    case OpFDiv: return each_rounded(op, Op::fdiv);
    case OpFRem: return op.each([](Value a, Value b) { return float_remainder(a, b, Op::trunc); });
    case OpFMod: return op.each([](Value a, Value b) { return float_remainder(a, b, Op::floor); });
    case OpIsNan: return op.each(lane::is_nan);
    case OpIsInf: return op.each([](Value a) { return equal(abs(a), infinity); });
    default: return false;
  }
}

bool lower_comparison(const Operation& op) {
  using enum Operands;
  switch (op.opcode()) {
    case OpIEqual:
    case OpLogicalEqual: return op.each(Op::eq);
    case OpINotEqual:
    case OpLogicalNotEqual: return op.each(Op::ne);
    case OpULessThan: return compare(op, Op::ult, in_order);
    case OpULessThanEqual: return compare(op, Op::ule, in_order);
    case OpUGreaterThan: return compare(op, Op::ult, swapped);
    case OpUGreaterThanEqual: return compare(op, Op::ule, swapped);
    case OpSLessThan: return compare(op, Op::slt, in_order);
    case OpSLessThanEqual: return compare(op, Op::sle, in_order);
    case OpSGreaterThan: return compare(op, Op::slt, swapped);
    case OpSGreaterThanEqual: return compare(op, Op::sle, swapped);
    case OpFOrdEqual: return op.each(Op::feq);
    case OpFOrdNotEqual: return op.each([](Value a, Value b) { return (a < b) | (b < a); });
    case OpFOrdLessThan: return compare(op, Op::flt, in_order);
    case OpFOrdLessThanEqual: return compare(op, Op::fle, in_order);
    case OpFOrdGreaterThan: return compare(op, Op::flt, swapped);
    case OpFOrdGreaterThanEqual: return compare(op, Op::fle, swapped);
    case OpFUnordEqual: return op.each([](Value a, Value b) { return ~((a < b) | (b < a)); });
    case OpFUnordNotEqual: return op.each([](Value a, Value b) { return ~equal(a, b); });
    case OpFUnordLessThan: return op.each([](Value a, Value b) { return ~(a >= b); });
    case OpFUnordLessThanEqual: return op.each([](Value a, Value b) { return ~(a > b); });
    case OpFUnordGreaterThan: return op.each([](Value a, Value b) { return ~(a <= b); });
    case OpFUnordGreaterThanEqual: return op.each([](Value a, Value b) { return ~(a < b); });
    default: return false;
  }
}

}  // namespace

bool lower_arithmetic(const Operation& op) {
  return lower_integer(op) || lower_float(op) || lower_bitwise(op) || lower_comparison(op);
}

}  // namespace lanewise::cpu::lowering
