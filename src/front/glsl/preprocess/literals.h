// What the text of a number or a string means. The errors have no location.
#pragma once

#include <string_view>

#include <lanewise/result.h>

namespace lanewise::glsl {

struct Number {
  bool is_real = false;
  bool is_unsigned = false;
  uint32_t bits = 32;  // by its suffix
  uint64_t whole = 0;
  double real = 0;  // not yet rounded to a half
};

Result<Number> read_number(std::string_view text);
// Takes off the quotes and reads the escapes.
Result<std::string> read_string(std::string_view text);

}  // namespace lanewise::glsl
