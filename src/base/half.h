// IEEE 754 binary16 numbers, held as their bits.
#pragma once

#include <cstdint>

namespace lanewise {

// Rounds once, to nearest even.
uint16_t half_from_double(double value);
float float_from_half(uint16_t bits);

}  // namespace lanewise
