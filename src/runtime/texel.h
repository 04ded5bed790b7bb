// One texel to and from numbers, on the host. The fast device's shaders have code of their own.
#pragma once

#include <cstddef>

#include "runtime/format.h"

namespace lanewise {

// Red, green, blue and alpha as a shader sees them: normalised channels are fractions, and sRGB is linear.
using Texel = std::array<double, 4>;

// A channel that the format lacks is 0, or 1 for alpha.
Texel decode_texel(const Format& format, const std::byte* texel);
// Clamps to each channel's range and rounds to nearest. Writes format.bytes bytes.
void encode_texel(const Format& format, const Texel& value, std::byte* texel);

// A channel's bits as stored, which is exact where a double is not.
uint64_t channel_bits(const Channel& channel, const std::byte* texel);
void set_channel_bits(const Channel& channel, uint64_t bits, std::byte* texel);

// One channel of any format but a shared exponent's.
double decode_channel(const Channel& channel, uint64_t bits);
uint64_t encode_channel(const Channel& channel, double value);

}  // namespace lanewise
