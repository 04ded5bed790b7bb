#include "job/data/array.h"

#include <cmath>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;
using spirv::ScalarType;

// Holds every value of every integer type.
__extension__ using Integer = __int128;

std::optional<Integer> as_integer(ScalarType type, uint64_t bits) {
  if (type.kind == ScalarKind::signed_integer) return spirv::sign_extend(bits, type.bits);
  if (type.kind != ScalarKind::floating_point) return bits;
  const double value = scalar_as_double(type, bits);
  if (value != std::trunc(value) || std::abs(value) > 0x1p64) return std::nullopt;
  return static_cast<Integer>(value);
}

std::optional<uint64_t> converted(ScalarType from, uint64_t bits, ScalarType to) {
  if (from == to) return bits;
  if (to.kind == ScalarKind::floating_point) {
    const double value = scalar_as_double(from, bits);
    const uint64_t rounded = float_bits(to, value);
    if (std::isfinite(value) && std::isinf(scalar_as_double(to, rounded))) return std::nullopt;
    return rounded;
  }
  const std::optional<Integer> value = as_integer(from, bits);
  if (!value) return std::nullopt;
  const uint64_t narrowed = spirv::truncate(static_cast<uint64_t>(*value), to.bits);
  return as_integer(to, narrowed) == value ? std::optional(narrowed) : std::nullopt;
}

}  // namespace

uint64_t count_of(const Shape& shape) {
  uint64_t count = 1;
  for (const uint64_t length : shape) count = spirv::saturating_multiply(count, length);
  return count;
}

uint64_t Array::bits_at(uint64_t index) const { return load_scalar(type, &bytes[index * (type.bits / 8)]); }

void Array::set_bits_at(uint64_t index, uint64_t bits) { store_scalar(type, bits, &bytes[index * (type.bits / 8)]); }

Array make_array(ScalarType type, Shape shape) {
  std::vector<std::byte> bytes(count_of(shape) * (type.bits / 8));
  return {type, std::move(shape), std::move(bytes)};
}

Result<uint64_t> value_as(ScalarType type, const Array& array, uint64_t index) {
  const uint64_t bits = array.bits_at(index);
  if (const std::optional<uint64_t> value = converted(array.type, bits, type)) return *value;
  return error({}, "the value {} at index {} does not fit the shader's {}", format_scalar(array.type, bits), index,
               scalar_type_name(type));
}

}  // namespace lanewise::job
