// One scalar of a constant, as Values holds it.
#pragma once

#include <bit>

#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

// These round or wrap to the type.
uint64_t from_real(Scalar scalar, double value);
uint64_t from_integer(Scalar scalar, uint64_t value);
inline double as_real(uint64_t value) { return std::bit_cast<double>(value); }

uint64_t convert_scalar(uint64_t value, Scalar from, Scalar to);
// As in memory, zero-extended.
uint64_t to_bits(Scalar scalar, uint64_t value);
uint64_t from_bits(Scalar scalar, uint64_t bits);

// For one operand, `b` is not used. What GLSL leaves undefined is some number.
uint64_t apply(Operator op, Scalar scalar, uint64_t a, uint64_t b);

}  // namespace lanewise::glsl
