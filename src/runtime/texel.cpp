// Follows Vulkan's "Fixed-Point Data Conversions" and "Conversion Formulas".
#include "runtime/texel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/half.h"
#include "spirv/bits.h"

namespace lanewise {
namespace {

constexpr int exponent_bias = 15;
constexpr int shared_mantissa_bits = 9;
constexpr Channel shared_exponent = {5, 27, Encoding::uint};

uint64_t low_bits(unsigned count) { return spirv::truncate(UINT64_MAX, count); }

// Only packed channels start inside a byte, and they are narrow, so a channel spans eight bytes at most.
size_t bytes_spanned(const Channel& channel) { return (channel.offset % 8 + channel.bits + 7) / 8; }

double clamped(double value, double low, double high) { return std::isnan(value) ? 0 : std::clamp(value, low, high); }

uint64_t to_unsigned(double value, unsigned bits) {
  const double whole = std::nearbyint(value);
  if (whole >= std::ldexp(1.0, static_cast<int>(bits))) return low_bits(bits);
  return whole > 0 ? static_cast<uint64_t>(whole) : 0;
}

uint64_t to_signed(double value, unsigned bits) {
  const double limit = std::ldexp(1.0, static_cast<int>(bits) - 1);
  const double whole = std::nearbyint(clamped(value, -limit, limit));
  if (whole == limit) return low_bits(bits - 1);
  return static_cast<uint64_t>(static_cast<int64_t>(whole)) & low_bits(bits);
}

double linear_from_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double srgb_from_linear(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

double from_sfloat(uint64_t bits, unsigned width) {
  if (width == 16) return float_from_half(bits);
  return width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t to_sfloat(double value, unsigned width) {
  if (width == 16) return half_from_double(value);
  return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

// Five bits of exponent and no sign. Finite values stay finite.
uint64_t to_ufloat(double value, unsigned width) {
  const int mantissa_bits = static_cast<int>(width) - 5;
  const uint64_t infinity = uint64_t{31} << mantissa_bits;
  if (std::isnan(value)) return infinity | 1;
  if (value <= 0) return 0;
  if (std::isinf(value)) return infinity;

  const int exponent = std::max(std::ilogb(value), 1 - exponent_bias);
  const auto significand = static_cast<uint64_t>(std::nearbyint(std::ldexp(value, mantissa_bits - exponent)));
  // The significand's leading one adds the last step of the exponent.
  const uint64_t bits = (static_cast<uint64_t>(exponent + exponent_bias - 1) << mantissa_bits) + significand;
  return std::min(bits, infinity - 1);
}

Texel decode_shared_exponent(const Format& format, const std::byte* texel) {
  const int scale = static_cast<int>(channel_bits(shared_exponent, texel)) - exponent_bias - shared_mantissa_bits;
  Texel value = {0, 0, 0, 1};
  for (size_t index = 0; index < 3; ++index) {
    value[index] = std::ldexp(static_cast<double>(channel_bits(format.channels[index], texel)), scale);
  }
  return value;
}

void encode_shared_exponent(const Format& format, Texel value, std::byte* texel) {
  constexpr double largest = 511.0 / 512 * 65536;
  for (double& channel : value) channel = clamped(channel, 0, largest);
  const double brightest = std::max({value[0], value[1], value[2]});

  int exponent = brightest > 0 ? std::max(0, std::ilogb(brightest) + exponent_bias + 1) : 0;
  const auto mantissa = [&](double channel) {
    return static_cast<uint64_t>(std::round(std::ldexp(channel, exponent_bias + shared_mantissa_bits - exponent)));
  };
  if (mantissa(brightest) > low_bits(shared_mantissa_bits)) ++exponent;

  set_channel_bits(shared_exponent, exponent, texel);
  for (size_t index = 0; index < 3; ++index) set_channel_bits(format.channels[index], mantissa(value[index]), texel);
}

}  // namespace

uint64_t channel_bits(const Channel& channel, const std::byte* texel) {
  uint64_t word = 0;
  std::memcpy(&word, texel + channel.offset / 8, bytes_spanned(channel));
  return (word >> channel.offset % 8) & low_bits(channel.bits);
}

void set_channel_bits(const Channel& channel, uint64_t bits, std::byte* texel) {
  const uint64_t mask = low_bits(channel.bits) << channel.offset % 8;
  uint64_t word = 0;
  std::memcpy(&word, texel + channel.offset / 8, bytes_spanned(channel));
  word = (word & ~mask) | ((bits << channel.offset % 8) & mask);
  std::memcpy(texel + channel.offset / 8, &word, bytes_spanned(channel));
}

double decode_channel(const Channel& channel, uint64_t bits) {
  const auto as_unsigned = static_cast<double>(bits);
  const auto as_signed = static_cast<double>(spirv::sign_extend(bits, channel.bits));
  switch (channel.encoding) {
    case Encoding::unorm: return as_unsigned / static_cast<double>(low_bits(channel.bits));
    case Encoding::snorm: return std::max(-1.0, as_signed / static_cast<double>(low_bits(channel.bits - 1)));
    case Encoding::uscaled:
    case Encoding::uint: return as_unsigned;
    case Encoding::sscaled:
    case Encoding::sint: return as_signed;
    case Encoding::sfloat: return from_sfloat(bits, channel.bits);
    case Encoding::ufloat: return float_from_half(bits << (15 - channel.bits));
    case Encoding::srgb: return linear_from_srgb(as_unsigned / 255);
  }
  LW_UNREACHABLE();
}

uint64_t encode_channel(const Channel& channel, double value) {
  switch (channel.encoding) {
    case Encoding::unorm: return to_unsigned(value * static_cast<double>(low_bits(channel.bits)), channel.bits);
    case Encoding::snorm:
      return to_signed(clamped(value, -1, 1) * static_cast<double>(low_bits(channel.bits - 1)), channel.bits);
    case Encoding::uscaled:
    case Encoding::uint: return to_unsigned(value, channel.bits);
    case Encoding::sscaled:
    case Encoding::sint: return to_signed(value, channel.bits);
    case Encoding::sfloat: return to_sfloat(value, channel.bits);
    case Encoding::ufloat: return to_ufloat(value, channel.bits);
    case Encoding::srgb: return to_unsigned(srgb_from_linear(clamped(value, 0, 1)) * 255, channel.bits);
  }
  LW_UNREACHABLE();
}

Texel decode_texel(const Format& format, const std::byte* texel) {
  if (format.shared_exponent) return decode_shared_exponent(format, texel);
  Texel value = {0, 0, 0, 1};
  for (size_t index = 0; index < value.size(); ++index) {
    const Channel& channel = format.channels[index];
    if (channel.bits != 0) value[index] = decode_channel(channel, channel_bits(channel, texel));
  }
  return value;
}

void encode_texel(const Format& format, const Texel& value, std::byte* texel) {
  std::memset(texel, 0, format.bytes);
  if (format.shared_exponent) return encode_shared_exponent(format, value, texel);
  for (size_t index = 0; index < value.size(); ++index) {
    const Channel& channel = format.channels[index];
    if (channel.bits != 0) set_channel_bits(channel, encode_channel(channel, value[index]), texel);
  }
}

}  // namespace lanewise
