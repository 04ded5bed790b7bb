#include "front/glsl/preprocess/literals.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"

namespace lanewise::glsl {
namespace {

bool take_suffix(std::string_view& text, std::string_view suffix) {
  const auto matches = [](char letter, char lower) { return (letter | 0x20) == lower; };
  if (text.size() <= suffix.size() || !std::ranges::equal(text.substr(text.size() - suffix.size()), suffix, matches)) {
    return false;
  }
  text.remove_suffix(suffix.size());
  return true;
}

// Whether a number that no double can hold is too large, and not too small.
bool is_huge(std::string_view text) {
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  const std::string_view digits = text.substr(0, mark);
  int64_t exponent = 0;
  const std::string_view power = text.substr(std::min(mark + 1, text.size()));
  const std::string_view plain = power.substr(power.starts_with('+') ? 1 : 0);
  if (std::from_chars(plain.begin(), plain.end(), exponent).ec == std::errc::result_out_of_range)
    return power[0] != '-';
  const auto point = static_cast<int64_t>(std::min(digits.find('.'), digits.size()));
  return exponent > static_cast<int64_t>(digits.find_first_of("123456789")) - point;
}

Result<Number> read_real(std::string_view whole_text) {
  std::string_view text = whole_text;
  Number number = {.is_real = true};
  number.bits = take_suffix(text, "lf") ? 64 : take_suffix(text, "hf") ? 16 : 32;
  if (number.bits == 32) take_suffix(text, "f");
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number.real);
  if (end != text.end()) return error({}, "'{}' is not a number", whole_text);
  if (problem == std::errc::result_out_of_range) number.real = is_huge(text) ? INFINITY : 0;
  return number;
}

}  // namespace

Result<Number> read_number(std::string_view whole_text) {
  std::string_view text = whole_text;
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (!is_hexadecimal && text.find_first_of(".eE") != std::string_view::npos) return read_real(text);

  Number number;
  number.bits = take_suffix(text, "l") ? 64 : take_suffix(text, "s") ? 16 : 32;
  number.is_unsigned = take_suffix(text, "u");
  const int base = is_hexadecimal ? 16 : text.starts_with('0') ? 8 : 10;
  const auto [end, problem] = std::from_chars(text.begin() + (is_hexadecimal ? 2 : 0), text.end(), number.whole, base);
  if (end != text.end() || problem == std::errc::invalid_argument) {
    if (base == 8 && (*end == '8' || *end == '9'))
      return error({}, "'{}' starts with 0, so it is octal, but has a {}", whole_text, *end);
    if (!is_hexadecimal && (*end | 0x20) == 'f')
      return error({}, "'{}' needs a decimal point to be a float", whole_text);
    return error({}, "'{}' is not a number", whole_text);
  }
  if (problem == std::errc::result_out_of_range || number.whole > ~uint64_t{0} >> (64 - number.bits)) {
    return error({}, "'{}' does not fit in {} bits", whole_text, number.bits);
  }
  return number;
}

Result<std::string> read_string(std::string_view text) {
  constexpr std::string_view escapes = "'\"?\\abfnrtv";
  constexpr std::string_view meanings = "'\"?\\\a\b\f\n\r\t\v";
  std::string value;
  for (text = text.substr(1, text.size() - 2); !text.empty();) {
    if (text[0] != '\\') {
      value += text[0];
      text.remove_prefix(1);
    } else if (const size_t index = escapes.find(text[1]); index != std::string_view::npos) {
      value += meanings[index];
      text.remove_prefix(2);
    } else {
      const bool is_hexadecimal = text[1] == 'x';
      const std::string_view digits = is_hexadecimal ? text.substr(2, 2) : text.substr(1, 3);
      uint8_t code = 0;
      const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), code, is_hexadecimal ? 16 : 8);
      if (problem != std::errc()) return error({}, "'{}' starts no escape", text.substr(0, 2));
      value += static_cast<char>(code);
      text.remove_prefix(end - text.begin());
    }
  }
  // SPIR-V's strings end at the first zero.
  return value.substr(0, value.find('\0'));
}

}  // namespace lanewise::glsl
