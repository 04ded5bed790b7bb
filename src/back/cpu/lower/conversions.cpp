// Conversions between types of number.
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/packing.h"
#include "back/cpu/lower/rounding.h"

namespace lanewise::cpu::lowering {
namespace {

bool convert_float(const Operation& op) {
  return op.each([&](Value x) { return convert_rounded(x, op.result_type(), op.mode.rounding); });
}

// Half denormals become zero, as the specification asks.
Value quantize_to_half(Value x) {
  return flush_denormal(x.convert(Op::float_to_half, Type::i16)).convert(Op::half_to_float, Type::f32);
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
    return integer_rounded(x, conversion == Op::stof, type, op.mode.rounding);
  });
}

}  // namespace

bool lower_conversion(const Operation& op) {
  switch (op.opcode()) {
    case OpConvertFToU: return float_to_integer(op, Op::ftou);
    case OpConvertFToS: return float_to_integer(op, Op::ftos);
    case OpConvertUToF: return integer_to_float(op, Op::utof);
    case OpConvertSToF: return integer_to_float(op, Op::stof);
    case OpConvertPtrToU:
    case OpConvertUToPtr:
    case OpUConvert: return op.each([&](Value x) { return x.resize(op.result_type()); });
    case OpSConvert: return op.each([&](Value x) { return x.resize(op.result_type(), true); });
    case OpFConvert: return convert_float(op);
    case OpQuantizeToF16: return op.each(quantize_to_half);
    case OpBitcast: return op.give_bits(regroup_bits(op.scalars(0), op.result_type()));
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
