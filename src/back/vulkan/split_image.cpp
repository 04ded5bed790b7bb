#include "back/vulkan/split_image.h"

#include "base/error.h"
#include "runtime/texel.h"

namespace lanewise::vulkan {

template <typename Copy>
void SplitImage::for_each_texel(const Copy& copy) const {
  const ImageLevel& level = joined_.levels[0];
  std::byte* depth = depths.levels[0].data;
  std::byte* stencil = stencils.levels[0].data;
  for (size_t y = 0; y < level.height; ++y) {
    for (size_t x = 0; x < level.width; ++x, depth += depths.format.bytes, ++stencil) {
      std::byte* texel = level.data + y * level.row_pitch + x * joined_.format.bytes;
      copy(joined_.format.channels[0], texel, depths.format.channels[0], depth);
      copy(joined_.format.channels[1], texel, stencils.format.channels[0], stencil);
    }
  }
}

Result<SplitImage> SplitImage::of(const Image& joined) {
  const ImageLevel& level = joined.levels[0];
  const uint32_t bits = joined.format.channels[0].bits;
  const Format depth = *format_named(bits == 16 ? "D16_UNORM" : bits == 24 ? "X8_D24_UNORM_PACK32" : "D32_SFLOAT");
  const uint64_t count = uint64_t{level.width} * level.height;
  const uint64_t depth_bytes = (count * depth.bytes + 3) / 4 * 4;
  SplitImage split;
  split.joined_ = joined;
  split.memory = LW_TRY(Memory::allocate(depth_bytes + count));
  split.depths = image_over(split.memory.data(), depth, level.width, level.height);
  split.stencils = image_over(split.memory.data() + depth_bytes, *format_named("S8_UINT"), level.width, level.height);
  split.for_each_texel([](const Channel& in_both, const std::byte* both, const Channel& alone, std::byte* part) {
    set_channel_bits(alone, channel_bits(in_both, both), part);
  });
  return split;
}

void SplitImage::join() const {
  for_each_texel([](const Channel& in_both, std::byte* both, const Channel& alone, const std::byte* part) {
    set_channel_bits(in_both, channel_bits(alone, part), both);
  });
}

}  // namespace lanewise::vulkan
