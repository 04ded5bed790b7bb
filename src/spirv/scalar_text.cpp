#include "spirv/scalar_text.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "base/error.h"
#include "base/half.h"
#include "spirv/bits.h"
#include "spirv/fold.h"

namespace lanewise::spirv {
namespace {

// Five digits tell any two halves apart.
std::string format_half(uint16_t bits) {
  const double value = float_from_half(bits);
  for (int digits = 1; digits < 5; ++digits) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    double rounded = 0;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (half_from_double(rounded) == bits) return fmt::format("{}", rounded);
  }
  return fmt::format("{:.5g}", value);
}

std::string format_float(ScalarType type, uint64_t bits) {
  const double value = scalar_as_double(type, bits);
  if (std::isnan(value)) return "nan";
  if (type.bits == 16) return format_half(bits);
  return type.bits == 32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

Error does_not_fit(ScalarType type, std::string_view text) {
  return error({}, "{} is out of range for {}", text, scalar_type_name(type));
}

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

Result<uint64_t> parse_float(ScalarType type, std::string_view text) {
  std::string_view digits = without_plus(text);
  if (digits.ends_with('f') && digits.find('.') != std::string_view::npos) digits.remove_suffix(1);  // as in GLSL
  const char* const last = digits.data() + digits.size();
  double value = 0;
  const auto [end, status] = std::from_chars(digits.data(), last, value);
  if (status == std::errc::invalid_argument || end != last) return error({}, "'{}' is not a number", text);

  // By way of a double, a float would be rounded twice.
  if (float single = 0; type.bits == 32 && std::from_chars(digits.data(), last, single).ec == std::errc()) {
    return std::bit_cast<uint32_t>(single);
  }
  const uint64_t bits = float_bits(type, value);
  const bool overflows = std::isfinite(value) && std::isinf(scalar_as_double(type, bits));
  if (status != std::errc() || overflows) return does_not_fit(type, text);
  return bits;
}

Result<uint64_t> parse_integer(ScalarType type, std::string_view text) {
  std::string_view digits = without_plus(text);
  const bool negative = digits.starts_with('-');
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  digits.remove_prefix(hexadecimal ? 2 : negative ? 1 : 0);

  const char* const last = digits.data() + digits.size();
  uint64_t magnitude = 0;
  const auto [end, status] = std::from_chars(digits.data(), last, magnitude, hexadecimal ? 16 : 10);
  if (status == std::errc::invalid_argument || end != last) return error({}, "'{}' is not a whole number", text);

  const uint64_t all_ones = truncate(UINT64_MAX, type.bits);
  const bool is_signed = type.kind == ScalarKind::signed_integer && !hexadecimal;
  const uint64_t largest = is_signed ? all_ones / 2 + (negative ? 1 : 0) : negative ? 0 : all_ones;
  if (status != std::errc() || magnitude > largest) return does_not_fit(type, text);
  return truncate(negative ? 0 - magnitude : magnitude, type.bits);
}

Result<uint64_t> parse_boolean(std::string_view text) {
  if (text == "true" || text == "1") return 1;
  if (text == "false" || text == "0") return 0;
  return error({}, "'{}' is neither true nor false", text);
}

}  // namespace

std::string scalar_type_name(ScalarType type) {
  const auto sized = [&](std::string_view name) {
    return type.bits == 32 ? std::string(name) : fmt::format("{}{}_t", name, type.bits);
  };
  switch (type.kind) {
    case ScalarKind::boolean: return "bool";
    case ScalarKind::signed_integer: return sized("int");
    case ScalarKind::unsigned_integer: return sized("uint");
    case ScalarKind::floating_point: return type.bits == 64 ? "double" : sized("float");
    case ScalarKind::pointer: return "pointer";
  }
  LW_UNREACHABLE();
}

uint64_t load_scalar(ScalarType type, const std::byte* bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, type.bits / 8);
  return bits;
}

void store_scalar(ScalarType type, uint64_t bits, std::byte* bytes) { std::memcpy(bytes, &bits, type.bits / 8); }

double scalar_as_double(ScalarType type, uint64_t bits) {
  if (type.kind == ScalarKind::signed_integer) return static_cast<double>(sign_extend(bits, type.bits));
  if (type.kind != ScalarKind::floating_point) return static_cast<double>(bits);
  if (type.bits == 16) return float_from_half(bits);
  return type.bits == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t float_bits(ScalarType type, double value) { return float_bits(value, type.bits); }

std::string format_scalar(ScalarType type, uint64_t bits) {
  switch (type.kind) {
    case ScalarKind::boolean: return bits != 0 ? "true" : "false";
    case ScalarKind::signed_integer: return std::to_string(sign_extend(bits, type.bits));
    case ScalarKind::unsigned_integer: return std::to_string(bits);
    case ScalarKind::floating_point: return format_float(type, bits);
    case ScalarKind::pointer: return fmt::format("{:#x}", bits);
  }
  LW_UNREACHABLE();
}

std::string format_scalar(ScalarType type, const std::byte* bytes) {
  return format_scalar(type, load_scalar(type, bytes));
}

Result<uint64_t> parse_scalar(ScalarType type, std::string_view text) {
  if (type.kind == ScalarKind::boolean) return parse_boolean(text);
  return type.kind == ScalarKind::floating_point ? parse_float(type, text) : parse_integer(type, text);
}

}  // namespace lanewise::spirv
