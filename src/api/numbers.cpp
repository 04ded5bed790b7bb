#include "api/numbers.h"

#include <bit>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/half.h"

namespace lanewise {
namespace {

using spirv::ScalarKind;

template <typename T>
std::optional<uint64_t> as_float_bits(T value, uint32_t width) {
  const auto wide = static_cast<double>(value);
  if (width == 64) return std::bit_cast<uint64_t>(wide);
  const uint32_t bits = width == 16 ? half_from_double(wide) : std::bit_cast<uint32_t>(static_cast<float>(value));
  const float stored = width == 16 ? float_from_half(static_cast<uint16_t>(bits)) : std::bit_cast<float>(bits);
  if (std::isinf(stored) && !std::isinf(wide)) return std::nullopt;
  return bits;
}

template <std::integral T>
std::optional<uint64_t> as_integer_bits(T value, spirv::ScalarType type) {
  const uint64_t mask = type.kind == ScalarKind::boolean ? 1 : UINT64_MAX >> (64 - type.bits);
  const bool is_signed = type.kind == ScalarKind::signed_integer;
  const uint64_t highest = is_signed ? mask / 2 : mask;
  const int64_t lowest = is_signed ? -static_cast<int64_t>(highest) - 1 : 0;
  if (std::cmp_less(value, lowest) || std::cmp_greater(value, highest)) return std::nullopt;
  return static_cast<uint64_t>(value) & mask;
}

std::optional<uint64_t> as_integer_bits(double value, spirv::ScalarType type) {
  if (value != std::trunc(value) || value < -0x1p63 || value >= 0x1p64) return std::nullopt;
  return value < 0 ? as_integer_bits(static_cast<int64_t>(value), type)
                   : as_integer_bits(static_cast<uint64_t>(value), type);
}

std::string scalar_in_words(spirv::ScalarType type) {
  switch (type.kind) {
    case ScalarKind::boolean: return "a boolean";
    case ScalarKind::signed_integer: return fmt::format("a signed integer of {} bits", type.bits);
    case ScalarKind::unsigned_integer: return fmt::format("an unsigned integer of {} bits", type.bits);
    case ScalarKind::floating_point: return fmt::format("a float of {} bits", type.bits);
    case ScalarKind::pointer: return "a device address";
  }
  LW_UNREACHABLE();
}

}  // namespace

Result<uint64_t> bits_of_number(const AnyNumber& number, spirv::ScalarType type, std::string_view name) {
  const auto convert = [&](auto value) -> Result<uint64_t> {
    const std::optional<uint64_t> bits =
        type.kind == ScalarKind::floating_point ? as_float_bits(value, type.bits) : as_integer_bits(value, type);
    if (!bits) return error({}, "'{}' takes {}, which cannot hold {}", name, scalar_in_words(type), value);
    return *bits;
  };
  return std::visit(convert, number.value);
}

}  // namespace lanewise
