// Typed scalars to and from the text that people write.
#pragma once

#include <cstddef>

#include <lanewise/spirv/layout.h>

namespace lanewise::spirv {

// As GLSL spells it: "uint", "float16_t", "bool".
std::string scalar_type_name(ScalarType type);

// A scalar's bits, zero-extended, from and to memory of any alignment.
uint64_t load_scalar(ScalarType type, const std::byte* bytes);
void store_scalar(ScalarType type, uint64_t bits, std::byte* bytes);

double scalar_as_double(ScalarType type, uint64_t bits);
// The nearest value of a floating-point type.
uint64_t float_bits(ScalarType type, double value);

// A float takes the fewest digits that read back as the same value.
std::string format_scalar(ScalarType type, uint64_t bits);
std::string format_scalar(ScalarType type, const std::byte* bytes);

// Decimal numbers, "inf" and "nan"; for an integer also 0x and its bits; for a boolean "true", "false", "1" or "0".
// Gives the bits, zero-extended. A value that the type cannot hold is an error, with no location.
Result<uint64_t> parse_scalar(ScalarType type, std::string_view text);

}  // namespace lanewise::spirv
