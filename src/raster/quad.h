// A value for each pixel of a two-by-two quad: upper left, upper right, lower left, lower right.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace lanewise::raster {

using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));

inline Floats all(float value) { return Floats{value, value, value, value}; }
inline Floats all_bits(uint32_t word) { return all(std::bit_cast<float>(word)); }
// NaN gives `low`.
inline Floats clamp(Floats value, float low, float high) {
  return value > low ? (value < high ? value : all(high)) : all(low);
}

inline Floats load_quad(const uint32_t* words) {
  Floats value;
  std::memcpy(&value, words, sizeof value);
  return value;
}
inline void store_quad(uint32_t* words, Floats value) { std::memcpy(words, &value, sizeof value); }

// A bit for each pixel, from comparisons and back.
inline uint32_t mask_of(Ints is_true) {
  const Ints bits = is_true & Ints{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
}
inline Ints truths_of(uint32_t mask) { return (Ints{1, 2, 4, 8} & static_cast<int32_t>(mask)) != 0; }

struct Quad {
  uint16_t x = 0;  // both are even
  uint16_t y = 0;
  uint8_t mask = 0;
  bool is_back = false;
};

template <typename Visit>
void for_each_pixel(uint32_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<uint32_t>(std::countr_zero(mask)));
}

}  // namespace lanewise::raster
