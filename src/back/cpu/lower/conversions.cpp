// Conversions between types of number.
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/packing.h"

namespace lanewise::cpu::lowering {
namespace {

// Vulkan allows no other mode.
enum class Rounding : uint8_t { to_nearest, toward_zero };

// From the bits of the float nearest to `exact`, whose value is `nearest`.
Value toward_zero(Value bits, Value nearest, Value exact) { return select(abs(nearest) > abs(exact), bits - 1, bits); }

Value double_to_float(Value x, Rounding rounding) {
  const Value nearest = x.convert(Op::fconvert, Type::f32);
  if (rounding == Rounding::to_nearest) return nearest;
  return toward_zero(nearest.as_integer(), nearest.convert(Op::fconvert, Type::f64), x).as(Type::f32);
}

// The last bit records whether anything was lost, so that rounding again to fewer bits is as good as rounding once.
Value double_to_odd_float(Value x) {
  const Value truncated = double_to_float(x, Rounding::toward_zero);
  const Value is_inexact = ~equal(truncated.convert(Op::fconvert, Type::f64), x);
  return (truncated.as_integer() | is_inexact.resize(Type::i32)).as(Type::f32);
}

Value to_half(Value x, Rounding rounding) {
  if (x.type() == Type::f64) x = double_to_odd_float(x);
  const Value nearest = x.convert(Op::float_to_half, Type::i16);
  if (rounding == Rounding::to_nearest) return nearest;
  return toward_zero(nearest, nearest.convert(Op::half_to_float, Type::f32), x);
}

bool convert_float(const Operation& op) {
  const auto decorated = op.context.module.decoration(op.instruction.result(), spv::Decoration::FPRoundingMode);
  const bool truncates = decorated && spv::FPRoundingMode{decorated->front()} == spv::FPRoundingMode::RTZ;
  const Rounding rounding = truncates ? Rounding::toward_zero : Rounding::to_nearest;
  const Type type = op.result_type();
  return op.each([&](Value x) {
    if (type == Type::i16) return to_half(x, rounding);
    return x.type() == Type::f64 && type == Type::f32 ? double_to_float(x, rounding) : x.convert(Op::fconvert, type);
  });
}

// Half denormals become zero, as the specification asks.
Value quantize_to_half(Value x) {
  const Value half = x.convert(Op::float_to_half, Type::i16);
  return select(equal(half & 0x7C00, 0), half & 0x8000, half).convert(Op::half_to_float, Type::f32);
}

bool float_to_integer(const Operation& op, Op conversion) {
  const Type type = op.result_type();
  if (bit_width(type) >= 32) return op.each([&](Value x) { return x.convert(conversion, type); });
  return op.each([&](Value x) { return x.convert(Op::ftos, Type::i32).resize(type); });
}

// An integer that a float cannot hold exactly is too large for a half, so going through a float rounds only once.
bool integer_to_float(const Operation& op, Op conversion) {
  const Type type = op.result_type() == Type::f64 ? Type::f64 : Type::f32;
  return op.each([&](Value x) {
    if (bit_width(x.type()) < 32) x = x.resize(Type::i32, conversion == Op::stof);
    return x.convert(conversion, type);
  });
}

}  // namespace

bool lower_conversion(const Operation& op) {
  switch (op.opcode()) {
    case OpConvertFToU: return float_to_integer(op, Op::ftou);
    case OpConvertFToS: return float_to_integer(op, Op::ftos);
    case OpConvertUToF: return integer_to_float(op, Op::utof);
    case OpConvertSToF: return integer_to_float(op, Op::stof);
    case OpUConvert: return op.each([&](Value x) { return x.resize(op.result_type()); });
    case OpSConvert: return op.each([&](Value x) { return x.resize(op.result_type(), true); });
    case OpFConvert: return convert_float(op);
    case OpQuantizeToF16: return op.each(quantize_to_half);
    case OpBitcast: return op.give(regroup_bits(op.scalars(0), op.result_type()));
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
