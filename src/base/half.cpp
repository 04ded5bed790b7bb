#include "base/half.h"

#include <bit>

namespace lanewise {

uint16_t half_from_double(double value) { return std::bit_cast<uint16_t>(static_cast<_Float16>(value)); }

float float_from_half(uint16_t bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

}  // namespace lanewise
