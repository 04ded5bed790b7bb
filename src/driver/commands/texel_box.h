// The part of an image that a transfer names.
#pragma once

#include "driver/images.h"

namespace lanewise::driver {

// Layers and a volume's slices are both depth, as in ImageLevel.
inline ImageLevel box_of(const ImageObject& image, const VkImageSubresourceLayers& layers, VkOffset3D offset,
                         VkExtent3D extent) {
  ImageLevel box = image.is_volume ? image.part(layers.mipLevel, offset.z, extent.depth)
                                   : image.part(layers.mipLevel, layers.baseArrayLayer, layers.layerCount);
  box.data += size_t{box.row_pitch} * offset.y + size_t{image.image.format.bytes} * offset.x;
  box.width = extent.width;
  box.height = extent.height;
  return box;
}

inline std::byte* row_of(const ImageLevel& box, uint32_t y, uint32_t z) {
  return box.data + size_t{z} * box.slice_pitch + size_t{y} * box.row_pitch;
}

// The pattern's size divides that of the bytes.
inline void fill_with(Buffer bytes, std::span<const std::byte> pattern) {
  if (std::ranges::count(pattern, pattern[0]) == std::ssize(pattern)) return void(std::ranges::fill(bytes, pattern[0]));
  // Copying from what is already there doubles it, until the source would leave the cache.
  const size_t longest = 4096 * pattern.size();
  std::ranges::copy(pattern.first(std::min(pattern.size(), bytes.size())), bytes.begin());
  for (size_t done = pattern.size(); done < bytes.size(); done += std::min(done, longest))
    std::copy_n(bytes.data(), std::min({done, longest, bytes.size() - done}), bytes.data() + done);
}

}  // namespace lanewise::driver
