// Numbers in assembly text, read so as to give the bits that SPIRV-Tools gives.
//
// An integer is written as in C. A float is decimal or hexadecimal; in the latter an exponent one past the largest
// spells an infinity or a NaN. Digits that a hexadecimal or a 16-bit float has no room for are cut off, not rounded.
#pragma once

#include <lanewise/spirv/layout.h>

namespace lanewise::spirv {

// Zero-extended. An error has no place.
Result<uint64_t> parse_number(std::string_view text, ScalarType type);

// Reads back as the same bits.
std::string number_text(uint64_t bits, ScalarType type);

}  // namespace lanewise::spirv
