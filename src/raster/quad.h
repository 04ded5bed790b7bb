// A value for each pixel of a two-by-two quad: upper left, upper right, lower left, lower right.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "runtime/draw.h"

namespace lanewise::raster {

using Floats = float __attribute__((vector_size(16)));
using Ints = int32_t __attribute__((vector_size(16)));

inline Floats all(float value) { return Floats{value, value, value, value}; }
inline Floats all_bits(uint32_t word) { return all(std::bit_cast<float>(word)); }
// NaN gives `low`.
inline Floats clamp(Floats value, float low, float high) {
#ifdef __SSE__
  return __builtin_ia32_minps(__builtin_ia32_maxps(value, all(low)), all(high));
#else
  return value > low ? (value < high ? value : all(high)) : all(low);
#endif
}

inline Floats load_quad(const uint32_t* words) {
  Floats value;
  std::memcpy(&value, words, sizeof value);
  return value;
}
inline void store_quad(uint32_t* words, Floats value) { std::memcpy(words, &value, sizeof value); }

// A bit for each pixel, from comparisons and back.
inline uint32_t mask_of(Ints is_true) {
#ifdef __SSE__
  return __builtin_ia32_movmskps(std::bit_cast<Floats>(is_true));
#else
  const Ints bits = is_true & Ints{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}
inline Ints truths_of(uint32_t mask) { return (Ints{1, 2, 4, 8} & static_cast<int32_t>(mask)) != 0; }

struct alignas(8) Quad {
  uint16_t x = 0;  // both are even
  uint16_t y = 0;
  uint16_t mask = 0;
  uint16_t is_back = 0;  // with no padding, a quad is moved as one word
};

// A target of four bytes a texel, read and written by whole quads. One worker has both rows, so it may rewrite them.
class QuadWords {
 public:
  explicit QuadWords(const ImageLevel& level) : level_(level) {}

  bool holds(const Quad& quad) const { return quad.x + 1U < level_.width && quad.y + 1U < level_.height; }
  Ints load(const Quad& quad) const {
    uint64_t upper = 0;
    uint64_t lower = 0;
    std::memcpy(&upper, start_of(quad), 8);
    std::memcpy(&lower, start_of(quad) + level_.row_pitch, 8);
    return std::bit_cast<Ints>(Rows{upper, lower});
  }
  void store(const Quad& quad, Ints words) const {
    const uint64_t upper = std::bit_cast<Rows>(words)[0];
    const uint64_t lower = std::bit_cast<Rows>(words)[1];
    std::memcpy(start_of(quad), &upper, 8);
    std::memcpy(start_of(quad) + level_.row_pitch, &lower, 8);
  }

 private:
  using Rows = uint64_t __attribute__((vector_size(16)));

  std::byte* start_of(const Quad& quad) const {
    return level_.data + size_t{quad.y} * level_.row_pitch + size_t{quad.x} * 4;
  }

  ImageLevel level_;
};

template <typename Visit>
void for_each_pixel(uint32_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<uint32_t>(std::countr_zero(mask)));
}

}  // namespace lanewise::raster
