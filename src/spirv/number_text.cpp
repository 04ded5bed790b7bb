#include "spirv/number_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/half.h"
#include "spirv/bits.h"

namespace lanewise::spirv {
namespace {

struct FloatFormat {
  int fraction_bits;
  int exponent_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  uint64_t infinity() const { return truncate(~uint64_t{0}, exponent_bits) << fraction_bits; }
  uint64_t sign() const { return uint64_t{1} << (fraction_bits + exponent_bits); }
};

std::optional<FloatFormat> float_format(ScalarType type) {
  if (type.kind != ScalarKind::floating_point) return std::nullopt;
  if (type.bits == 16) return FloatFormat{10, 5};
  if (type.bits == 32) return FloatFormat{23, 8};
  if (type.bits == 64) return FloatFormat{52, 11};
  return std::nullopt;
}

// A number's text taken apart.
struct Numeral {
  explicit Numeral(std::string_view text) : whole(text), digits(text), is_negative(text.starts_with('-')) {
    if (is_negative || digits.starts_with('+')) digits.remove_prefix(1);
    is_hex = digits.starts_with("0x") || digits.starts_with("0X");
    if (is_hex) digits.remove_prefix(2);
  }

  std::string_view whole;
  std::string_view digits;
  bool is_negative;
  bool is_hex;
};

template <typename T, typename... Base>
std::errc parse_all(std::string_view text, T& value, Base... base) {
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return end == text.data() + text.size() ? status : std::errc::invalid_argument;
}

Error misfit(const Numeral& numeral, ScalarType type, std::errc cause) {
  const char* kind = type.kind == ScalarKind::floating_point   ? "float"
                     : type.kind == ScalarKind::signed_integer ? "signed integer"
                                                               : "unsigned integer";
  const char* verdict = cause == std::errc::result_out_of_range ? "is out of range for" : "is not";
  return error({}, "'{:.64}' {} {} {}-bit {}", numeral.whole, verdict, type.bits == 8 ? "an" : "a", type.bits, kind);
}

Result<uint64_t> parse_integer(const Numeral& numeral, ScalarType type) {
  const int base = numeral.is_hex ? 16 : numeral.digits.starts_with('0') ? 8 : 10;
  uint64_t magnitude = 0;
  const std::errc status = parse_all(numeral.digits, magnitude, base);
  if (status != std::errc()) return misfit(numeral, type, status);

  // Hexadecimal spells the bits, the sign bit among them.
  const bool is_signed = type.kind == ScalarKind::signed_integer;
  const uint64_t all_bits = truncate(~uint64_t{0}, type.bits);
  const uint64_t most_positive = is_signed && !numeral.is_hex ? all_bits / 2 : all_bits;
  const uint64_t most_negative = is_signed ? all_bits / 2 + 1 : 0;
  if (magnitude > (numeral.is_negative ? most_negative : most_positive)) {
    return misfit(numeral, type, std::errc::result_out_of_range);
  }
  return truncate(numeral.is_negative ? 0 - magnitude : magnitude, type.bits);
}

// significand × 2^exponent, cut toward zero.
uint64_t encode(uint64_t significand, int64_t exponent, FloatFormat format) {
  if (significand == 0) return 0;
  const int spare_bits = std::countl_zero(significand);
  const int64_t biased = exponent + 63 - spare_bits + format.bias();
  if (biased > 2 * format.bias() + 1) return format.infinity();
  const uint64_t with_leading_one = significand << spare_bits >> (63 - format.fraction_bits);
  if (biased < 1) return with_leading_one >> std::min<int64_t>(1 - biased, 63);
  return static_cast<uint64_t>(biased) << format.fraction_bits | truncate(with_leading_one, format.fraction_bits);
}

std::errc parse_hex_float(std::string_view text, FloatFormat format, uint64_t& bits) {
  const size_t mark = text.find_first_of("pP");
  if (mark == std::string_view::npos || text.find_first_not_of('.') == mark) return std::errc::invalid_argument;
  const Numeral power(text.substr(mark + 1));
  uint32_t power_magnitude = 0;
  if (power.is_hex || parse_all(power.digits, power_magnitude) != std::errc()) return std::errc::invalid_argument;

  int64_t exponent = power.is_negative ? -int64_t{power_magnitude} : int64_t{power_magnitude};
  uint64_t significand = 0;
  const size_t point = text.find('.');
  for (size_t at = 0; at < mark; ++at) {
    if (at == point) continue;
    uint32_t digit = 0;
    if (parse_all(text.substr(at, 1), digit, 16) != std::errc()) return std::errc::invalid_argument;
    if (at > point) exponent -= 4;
    if (significand >> 60 == 0) {
      significand = significand << 4 | digit;
    } else {
      exponent += 4;
    }
  }
  bits = encode(significand, exponent, format);
  return {};
}

// What is too small to hold is zero, and only what is too large is out of range.
template <typename Real>
std::errc parse_decimal(std::string_view text, Real& value) {
  if (text.find_first_of("0123456789.") != 0) return std::errc::invalid_argument;
  const std::errc status = parse_all(text, value);
  if (status != std::errc::result_out_of_range) return status;
  long double wide = 0;
  value = 0;
  return parse_all(text, wide) == std::errc() && wide < 1 ? std::errc() : status;
}

std::errc parse_decimal_float(std::string_view text, FloatFormat format, uint64_t& bits) {
  constexpr int double_digits = std::numeric_limits<double>::digits;
  double value = 0;
  float narrow = 0;
  const bool is_double = format.fraction_bits + 1 == double_digits;
  if (const std::errc status = is_double ? parse_decimal(text, value) : parse_decimal(text, narrow);
      status != std::errc()) {
    return status;
  }
  int exponent = 0;
  const double fraction = std::frexp(is_double ? value : narrow, &exponent);
  bits = encode(static_cast<uint64_t>(std::ldexp(fraction, double_digits)), exponent - double_digits, format);
  return bits < format.infinity() ? std::errc() : std::errc::result_out_of_range;
}

std::string magnitude_text(uint64_t bits, uint32_t width, FloatFormat format) {
  const uint64_t fraction = truncate(bits, format.fraction_bits);
  if (bits >= format.infinity()) {
    const int digit_count = (format.fraction_bits + 3) / 4;
    std::string digits = fmt::format(".{:0{}x}", fraction << (4 * digit_count - format.fraction_bits), digit_count);
    digits.erase(digits.find_last_not_of(".0") + 1);
    return fmt::format("0x1{}p+{}", digits, format.bias() + 1);
  }
  if (width == 16) return fmt::format("{}", float_from_half(static_cast<uint16_t>(bits)));
  // Some C++ libraries, and so some assemblers, refuse a subnormal number in decimal.
  if (bits == fraction && bits != 0) return fmt::format("{:#x}p{}", bits, 1 - format.bias() - format.fraction_bits);
  if (width == 32) return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return fmt::format("{}", std::bit_cast<double>(bits));
}

}  // namespace

Result<uint64_t> parse_number(std::string_view text, ScalarType type) {
  const Numeral numeral(text);
  const std::optional<FloatFormat> format = float_format(type);
  // A float of some other width is invalid, which is for the validator to say. Until then it is just bits.
  if (!format) return parse_integer(numeral, type);

  uint64_t bits = 0;
  const std::errc status = (numeral.is_hex ? parse_hex_float : parse_decimal_float)(numeral.digits, *format, bits);
  if (status != std::errc()) return misfit(numeral, type, status);
  return numeral.is_negative ? bits | format->sign() : bits;
}

std::string number_text(uint64_t bits, ScalarType type) {
  bits = truncate(bits, type.bits);
  if (const std::optional<FloatFormat> format = float_format(type)) {
    return ((bits & format->sign()) != 0 ? "-" : "") + magnitude_text(bits & ~format->sign(), type.bits, *format);
  }
  return type.kind == ScalarKind::signed_integer ? std::to_string(sign_extend(bits, type.bits)) : std::to_string(bits);
}

}  // namespace lanewise::spirv
