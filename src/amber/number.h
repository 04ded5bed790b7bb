// The spelling of numbers.
#pragma once

#include "amber/script.h"

namespace lanewise::amber {

// A decimal or 0x integer, a decimal fraction with or without an exponent, "inf" or "nan". It has no place yet.
std::optional<Number> number_spelled(std::string_view text);

}  // namespace lanewise::amber
