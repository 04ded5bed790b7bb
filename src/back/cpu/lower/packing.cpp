#include "back/cpu/lower/packing.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/rounding.h"

namespace lanewise::cpu::lowering {
namespace {

using FieldConversion = Value (*)(Value, uint32_t bits);

uint32_t largest(uint32_t bits) { return ~0U >> (32 - bits); }

Value to_half_field(Value x, uint32_t /*bits*/) { return x.convert(Op::float_to_half, Type::i16).resize(Type::i32); }
Value from_half_field(Value field, uint32_t /*bits*/) {
  return field.resize(Type::i16).convert(Op::half_to_float, Type::f32);
}

Value from_flushed_half_field(Value field, uint32_t /*bits*/) {
  return flush_denormal(field.resize(Type::i16)).convert(Op::half_to_float, Type::f32);
}

bool pack(const Operation& op, FieldConversion encode) {
  const Values components = op.scalars(0);
  const uint32_t bits = 32 / components.size();
  Value word = op.context.u32(0);
  for (uint32_t index = 0; index < components.size(); ++index) {
    word = word | encode(components[index], bits) << index * bits;
  }
  return op.give(word);
}

bool unpack(const Operation& op, FieldConversion decode) {
  Values components(op.result_layout().element_count());
  const uint32_t bits = 32 / components.size();
  for (uint32_t index = 0; index < components.size(); ++index) {
    components[index] = decode(op.scalar(0) >> index * bits & largest(bits), bits);
  }
  return op.give(std::move(components));
}

}  // namespace

Values regroup_bits(const Values& values, Type type) {
  const uint32_t from = bit_width(values.front().type());
  const uint32_t to = bit_width(type);
  const Type integer = lane::integer_type(to);
  Values results;
  for (uint32_t start = 0; start < values.size() * from; start += to) {
    Value bits = (values[start / from].as_integer() >> start % from).resize(integer);
    for (uint32_t filled = from; filled < to; filled += from) {
      bits = bits | values[(start + filled) / from].as_integer().resize(integer) << filled;
    }
    results.push_back(bits.as(type));
  }
  return results;
}

Value sign_extend_field(Value field, uint32_t bits) {
  const uint32_t unused = bit_width(field.type()) - bits;
  return signed_shift_right(field << unused, unused);
}

Value to_unorm(Value x, uint32_t bits) {
  return round_even(clamp(x, 0, 1) * largest(bits)).convert(Op::ftos, Type::i32);
}

Value to_snorm(Value x, uint32_t bits) {
  const Value clamped = select(is_nan(x), 0, clamp(x, -1, 1));
  return round_even(clamped * largest(bits - 1)).convert(Op::ftos, Type::i32) & largest(bits);
}

Value from_unorm(Value field, uint32_t bits) { return field.convert(Op::stof, Type::f32) / largest(bits); }

Value from_snorm(Value field, uint32_t bits) {
  return max(sign_extend_field(field, bits).convert(Op::stof, Type::f32) / largest(bits - 1), -1);
}

bool lower_glsl_packing(const Operation& op, uint32_t number) {
  switch (number) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackSnorm2x16: return pack(op, to_snorm);
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackUnorm2x16: return pack(op, to_unorm);
    case GLSLstd450PackHalf2x16: return pack(op, to_half_field);
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackSnorm2x16: return unpack(op, from_snorm);
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackUnorm2x16: return unpack(op, from_unorm);
    case GLSLstd450UnpackHalf2x16:
      return unpack(op, op.context.float_controls.of_width(16).denormals == Denormals::flushed ? from_flushed_half_field
                                                                                               : from_half_field);
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return op.give_bits(regroup_bits(op.scalars(0), op.result_type()));
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
