// Several narrow scalars in a wide one, the first in its lowest bits.
#include <algorithm>

#include "back/reference/families.h"
#include "back/reference/numbers.h"

namespace lanewise::reference {
namespace {

enum class Field : uint8_t { raw, unorm, snorm, half };

Cell encode_field(Field field, uint32_t bits, Cell cell) {
  if (field == Field::raw) return cell;
  if (field == Field::half) return cell_for(single_in(cell), half_type);
  const bool has_sign = field == Field::snorm;
  const float fraction = lesser(greater(single_in(cell), has_sign ? -1.0F : 0.0F), 1.0F);
  return std::lrint(fraction * static_cast<float>(low_bits(bits - has_sign))) & low_bits(bits);
}

Cell decode_field(Field field, uint32_t bits, Cell cell) {
  if (field == Field::raw) return cell;
  if (field == Field::half) return cell_for(number_in(cell, half_type), single_type);
  if (field == Field::unorm) return cell_of(static_cast<float>(cell) / static_cast<float>(low_bits(bits)));
  return cell_of(
      std::max(static_cast<float>(signed_value(cell, bits)) / static_cast<float>(low_bits(bits - 1)), -1.0F));
}

void pack_fields(Context& context, const Operation& op, const Field& field) {
  const uint32_t fields = op.operands[0].count / op.result.count;
  const uint32_t bits = op.result.bits / fields;
  context.fill(op.result, 0);
  for (uint32_t scalar = 0; scalar < op.operands[0].count; ++scalar) {
    const Cell* in = context.row(op.operands[0], scalar);
    Cell* out = context.row(op.result, scalar / fields);
    const uint32_t shift = scalar % fields * bits;
    for (const uint32_t lane : context.lanes()) out[lane] |= encode_field(field, bits, in[lane]) << shift;
  }
}

void unpack_fields(Context& context, const Operation& op, const Field& field) {
  const uint32_t fields = op.result.count / op.operands[0].count;
  const uint32_t bits = op.operands[0].bits / fields;
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    const Cell* in = context.row(op.operands[0], scalar / fields);
    Cell* out = context.row(op.result, scalar);
    const uint32_t shift = scalar % fields * bits;
    for (const uint32_t lane : context.lanes())
      out[lane] = decode_field(field, bits, in[lane] >> shift & low_bits(bits));
  }
}

bool emit_repacking(Decoder& decoder, Field field) {
  const Value from = decoder.argument(0);
  const Value to = decoder.result();
  const auto [fewer, more] = std::minmax(from.count, to.count);
  decoder.require(fewer != 0 && more % fewer == 0);
  if (from.count > to.count) {
    decoder.emit_with<pack_fields>(field, to, {from}).role = Role::repacks;
  } else {
    decoder.emit_with<unpack_fields>(field, to, {from}).role = Role::repacks;
  }
  return true;
}

}  // namespace

void emit_bitcast(Decoder& decoder) {
  const Value from = decoder.argument(0);
  if (from.count == decoder.shape_of(decoder.instruction().type()).count) return decoder.alias(from.row);
  emit_repacking(decoder, Field::raw);
}

bool decode_glsl_packing(Decoder& decoder, GLSLstd450 number) {
  switch (number) {
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackUnorm2x16: return emit_repacking(decoder, Field::unorm);
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackSnorm2x16: return emit_repacking(decoder, Field::snorm);
    case GLSLstd450PackHalf2x16:
    case GLSLstd450UnpackHalf2x16: return emit_repacking(decoder, Field::half);
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return emit_repacking(decoder, Field::raw);
    default: return false;
  }
}

}  // namespace lanewise::reference
