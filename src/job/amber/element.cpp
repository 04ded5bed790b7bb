#include "job/amber/element.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/multiples.h"
#include "spirv/bits.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;
using spirv::ScalarType;

struct ValueShape {
  std::vector<ValuePlace> fields;
  uint64_t size = 0;  // where whatever follows may start
  uint64_t alignment = 1;
};

// Of an array, a matrix or a struct whose parts have this alignment.
uint64_t aggregate_alignment(uint64_t alignment, amber::Packing packing) {
  return packing == amber::Packing::std140 ? round_up(alignment, 16) : alignment;
}

Result<uint64_t> stride_or(std::optional<uint32_t> given, uint64_t natural, uint64_t least, const Location& place) {
  if (given && *given < least) return error(place, "a stride of {} cannot hold {} bytes", *given, least);
  return given ? *given : natural;
}

uint64_t end_of_fields(const ValueShape& shape) { return shape.fields.back().offset + shape.fields.back().bytes(); }

Result<ValueShape> shape_of(const amber::NumericType& type, const amber::Member& member, amber::Packing packing) {
  const ScalarType scalar = scalar_type_of(type.scalar);
  const uint64_t bytes = scalar.bits / 8;
  ValueShape shape = {.size = bytes * type.rows, .alignment = bytes * std::bit_ceil(type.rows)};
  if (type.columns > 1 || type.is_array) shape.alignment = aggregate_alignment(shape.alignment, packing);

  const uint64_t column_stride = LW_TRY(stride_or(member.matrix_stride, shape.alignment, shape.size, member.location));
  for (uint32_t column = 0; column < type.columns; ++column) {
    for (uint32_t row = 0; row < type.rows; ++row)
      shape.fields.push_back({column * column_stride + row * bytes, scalar});
  }
  if (type.columns > 1) shape.size = type.columns * column_stride;
  if (type.is_array) {
    const uint64_t natural = round_up(shape.size, shape.alignment);
    shape.size = LW_TRY(stride_or(member.array_stride, natural, end_of_fields(shape), member.location));
  }
  return shape;
}

Result<ValueShape> shape_of(const amber::Script& script, const amber::Struct& type, amber::Packing packing) {
  ValueShape shape;
  for (const amber::Member& member : type.members) {
    const auto* const numeric = std::get_if<amber::NumericType>(&member.type);
    const ValueShape inner = LW_TRY(
        numeric != nullptr ? shape_of(*numeric, member, packing)
                           : shape_of(script, script[std::get<amber::Ref<amber::Struct>>(member.type)], packing));
    const uint64_t offset = member.offset ? *member.offset : round_up(shape.size, inner.alignment);
    if (!shape.fields.empty() && offset < end_of_fields(shape)) {
      return error(member.location, "OFFSET {} is before byte {}, where the member above ends", offset,
                   end_of_fields(shape));
    }
    for (const ValuePlace& field : inner.fields) shape.fields.push_back({offset + field.offset, field.type});
    shape.size = offset + inner.size;
    shape.alignment = std::max(shape.alignment, inner.alignment);
    if (shape.size > limits::buffer_bytes) {
      return error(member.location, "the struct is larger than the limit of {} bytes", limits::buffer_bytes);
    }
  }
  shape.alignment = aggregate_alignment(shape.alignment, packing);
  const uint64_t natural = round_up(shape.size, shape.alignment);
  shape.size = LW_TRY(stride_or(type.stride, natural, end_of_fields(shape), type.location));
  return shape;
}

Format format_of_vector(const ElementLayout& layout) {
  Format format = {.bytes = static_cast<uint8_t>(layout.stride)};
  for (size_t index = 0; index < layout.fields.size(); ++index) {
    const auto& [offset, type] = layout.fields[index];
    const Encoding integer = type.kind == ScalarKind::signed_integer ? Encoding::sint : Encoding::uint;
    const Encoding encoding = type.kind == ScalarKind::floating_point ? Encoding::sfloat : integer;
    format.channels[index] = {type.bits, static_cast<uint16_t>(8 * offset), encoding};
  }
  return format;
}

ScalarKind stored_kind(Encoding encoding) {
  switch (encoding) {
    case Encoding::snorm:
    case Encoding::sscaled:
    case Encoding::sint: return ScalarKind::signed_integer;
    case Encoding::unorm:
    case Encoding::uscaled:
    case Encoding::uint:
    case Encoding::ufloat:
    case Encoding::srgb: return ScalarKind::unsigned_integer;
    case Encoding::sfloat: return ScalarKind::floating_point;
  }
  LW_UNREACHABLE();
}

Result<ElementLayout> lay_out_format(const amber::FormatName& name) {
  const std::optional<Format> format = format_named(name.name);
  if (!format) return error(name.location, "there is no format named '{}'", name.name);

  ElementLayout layout = {.stride = format->bytes, .format = format};
  bool is_packed = name.name.find("_PACK") != std::string::npos;
  for (const Channel& channel : format->channels) {
    if (channel.bits == 0) continue;
    is_packed |= !std::has_single_bit(channel.bits);
    layout.fields.push_back({channel.offset / 8U, {stored_kind(channel.encoding), channel.bits}});
  }
  std::ranges::sort(layout.fields, {}, &ValuePlace::offset);
  if (!is_packed) return layout;

  if (format->bytes > 8 || !std::has_single_bit(format->bytes)) {
    return error(name.location, "there is no format named '{}'", name.name);
  }
  layout.fields = {{0, {ScalarKind::unsigned_integer, static_cast<uint8_t>(8 * format->bytes)}}};
  return layout;
}

}  // namespace

ValuePlace ElementLayout::value(uint64_t index) const {
  const ValuePlace& field = fields[index % fields.size()];
  return {index / fields.size() * stride + field.offset, field.type};
}

std::optional<uint64_t> ElementLayout::value_holding(uint64_t offset) const {
  const uint64_t inside = offset % stride;
  const auto end_of = [](const ValuePlace& field) { return field.offset + field.bytes(); };
  const auto field = std::ranges::upper_bound(fields, inside, {}, end_of);
  if (field == fields.end() || field->offset > inside) return std::nullopt;
  return offset / stride * fields.size() + (field - fields.begin());
}

Result<ElementLayout> lay_out(const amber::Script& script, const amber::Buffer& buffer) {
  if (const auto* name = std::get_if<amber::FormatName>(&buffer.type)) return lay_out_format(*name);
  if (const auto* type = std::get_if<amber::Ref<amber::Struct>>(&buffer.type)) {
    ValueShape shape = LW_TRY(shape_of(script, script[*type], buffer.packing));
    return ElementLayout{.fields = std::move(shape.fields), .stride = shape.size};
  }
  const auto& type = std::get<amber::NumericType>(buffer.type);
  ValueShape shape = LW_TRY(shape_of(type, {}, buffer.packing));
  ElementLayout layout = {.fields = std::move(shape.fields), .stride = round_up(shape.size, shape.alignment)};
  if (type.columns == 1) layout.format = format_of_vector(layout);
  return layout;
}

ScalarType scalar_type_of(amber::Scalar scalar) {
  switch (scalar.kind) {
    case amber::Scalar::Kind::signed_integer: return {ScalarKind::signed_integer, scalar.bits};
    case amber::Scalar::Kind::unsigned_integer: return {ScalarKind::unsigned_integer, scalar.bits};
    case amber::Scalar::Kind::floating_point: return {ScalarKind::floating_point, scalar.bits};
  }
  LW_UNREACHABLE();
}

uint64_t bits_of_real(double value, ScalarType type) {
  if (type.bits != 16) return float_bits(type, value);
  // By way of a float, so that nine digits are enough to name any half exactly.
  const double single = static_cast<float>(value);
  const uint64_t nearest = float_bits(type, single);
  return std::abs(scalar_as_double(type, nearest)) > std::abs(single) ? nearest - 1 : nearest;
}

Result<uint64_t> bits_of(const amber::Number& number, ScalarType type, const std::shared_ptr<const Source>& source) {
  if (type.kind == ScalarKind::floating_point) return bits_of_real(number.as_double(), type);

  const auto does_not_fit = [&](auto value) {
    return error({source, number.line, number.column}, "{} does not fit in {} bits", value, type.bits);
  };
  const uint64_t bits = spirv::truncate(number.bits, type.bits);
  switch (number.kind) {
    case amber::Number::Kind::natural:
      if (bits != number.bits) return does_not_fit(number.bits);
      return bits;
    case amber::Number::Kind::negative_integer: {
      const auto value = static_cast<int64_t>(number.bits);
      if (spirv::sign_extend(bits, type.bits) != value) return does_not_fit(value);
      return bits;
    }
    case amber::Number::Kind::real:
      // Only zero means the same whether or not the format is normalised.
      if (number.as_double() == 0) return 0;
      return error({source, number.line, number.column}, "expected an integer of {} bits", type.bits);
  }
  LW_UNREACHABLE();
}

}  // namespace lanewise::job
