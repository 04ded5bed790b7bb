// Images, their views, and samplers. Every tiling is linear: rows, then slices or layers, then levels, with no gaps.
#pragma once

#include "driver/memory.h"

namespace lanewise::driver {

struct ImageObject {
  // Some layers of one level, or all the slices of a volume's.
  ImageLevel part(uint32_t level, uint32_t first_layer = 0, uint32_t layer_count = VK_REMAINING_ARRAY_LAYERS) const;

  bool is_volume = false;
  uint64_t size = 0;
  std::array<uint64_t, Image::max_levels> level_offsets = {};
  Image image;  // with no data until it is bound
};

// Descriptors share these two, as they may outlive them.
struct ImageView {
  std::shared_ptr<const Image> image;
};

struct SamplerObject {
  std::shared_ptr<const Sampler> sampler;
};

}  // namespace lanewise::driver
