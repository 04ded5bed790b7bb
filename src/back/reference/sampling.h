// Which texels a sampler reads and how much each counts, after Vulkan's chapter "Image Operations".
#pragma once

#include <array>
#include <span>

#include "back/reference/cube.h"
#include "runtime/resources.h"

namespace lanewise::reference {

// The layer or the face is the last, whatever the image's dimensions.
using TexelCoordinates = std::array<int64_t, 3>;

// A texel, which is the border if it lies outside its level.
struct Tap {
  TexelCoordinates coordinates = {};
  int64_t level = 0;
  double weight = 1;
};

class Taps {
 public:
  void add(const Tap& tap) {
    if (tap.weight != 0) taps_.at(count_++) = tap;
  }
  std::span<const Tap> all() const { return std::span(taps_).first(count_); }

 private:
  std::array<Tap, 24> taps_;  // two levels of four cube corners
  size_t count_ = 0;
};

struct Lookup {
  const Image& image;
  const Sampler& sampler;
  uint32_t axes = 2;  // 2 for a cube, as on one of its faces
  bool is_cube = false;
  Direction position = {};
  double layer = 0;
  TexelCoordinates offset = {};
};

double level_of_detail(const Lookup& lookup, const std::array<Direction, 2>& gradients);

// The level of detail is before the sampler's bias and limits, and the shader's own lower limit.
Taps filtered_taps(const Lookup& lookup, double detail, double least_detail);

// One of the four texels that linear filtering would read from the first level, in a gather's order.
Taps gathered_taps(const Lookup& lookup, uint32_t index);

}  // namespace lanewise::reference
