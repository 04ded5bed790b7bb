// Numbers and their layout in buffers.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>

namespace vkbench {

// Wide enough, on x86-64 and AArch64 Linux, to hold every 64-bit integer and every double exactly.
using Number = long double;

struct Scalar {
  enum Kind { Signed, Unsigned, Float } kind;
  size_t size;
};

inline const std::map<std::string, Scalar> scalar_types = {
    {"int8", {Scalar::Signed, 1}},     {"int16", {Scalar::Signed, 2}},    {"int32", {Scalar::Signed, 4}},
    {"int64", {Scalar::Signed, 8}},    {"uint8", {Scalar::Unsigned, 1}},  {"uint16", {Scalar::Unsigned, 2}},
    {"uint32", {Scalar::Unsigned, 4}}, {"uint64", {Scalar::Unsigned, 8}}, {"float16", {Scalar::Float, 2}},
    {"float", {Scalar::Float, 4}},     {"double", {Scalar::Float, 8}},
};

inline uint64_t half_bits(double value) {
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) return 0x7E00;
  if (magnitude >= 65520) return sign | 0x7C00;
  const int exponent = std::max(std::ilogb(magnitude), -14);
  return sign | (((exponent + 14) << 10) + std::lrint(std::ldexp(magnitude, 10 - exponent)));
}

inline double half_value(uint64_t bits) {
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -magnitude : magnitude;
}

// Both directions assume a little-endian host.
inline void encode(Scalar type, Number value, uint8_t* to) {
  uint64_t bits;
  if (type.kind != Scalar::Float)
    bits = value < 0 ? uint64_t(int64_t(value)) : uint64_t(value);
  else if (type.size == 2)
    bits = half_bits(double(value));
  else if (type.size == 4)
    bits = std::bit_cast<uint32_t>(float(value));
  else
    bits = std::bit_cast<uint64_t>(double(value));
  std::memcpy(to, &bits, type.size);
}

inline Number decode(Scalar type, const uint8_t* from) {
  uint64_t bits = 0;
  std::memcpy(&bits, from, type.size);
  const size_t unused = 64 - 8 * type.size;
  if (type.kind == Scalar::Unsigned) return bits;
  if (type.kind == Scalar::Signed) return int64_t(bits << unused) >> unused;
  if (type.size == 2) return half_value(bits);
  return type.size == 4 ? std::bit_cast<float>(uint32_t(bits)) : std::bit_cast<double>(bits);
}

// A scalar or vector in std430 layout, where a vec3 takes the room of a vec4.
struct DataType {
  Scalar scalar;
  size_t components;

  size_t stride() const { return scalar.size * (components == 3 ? 4 : components); }
  size_t offset_of_value(size_t index) const {
    return index / components * stride() + index % components * scalar.size;
  }
};

}  // namespace vkbench
