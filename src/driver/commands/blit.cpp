// Blits, after Vulkan's "Image Copies with Scaling".
#include <cmath>
#include <cstring>

#include "driver/command_buffer.h"
#include "driver/commands/texel_box.h"
#include "runtime/texel.h"

namespace lanewise::driver {
namespace {

// Where one coordinate of the target reads the source. The taps stay inside the source's level.
struct BlitTaps {
  uint32_t target = 0;
  std::array<uint32_t, 2> sources = {};
  double second_weight = 0;
};

struct BlitSide {
  Format format;
  ImageLevel level;
  std::array<std::array<int32_t, 2>, 3> edges;  // by axis
};

BlitSide side_of(const ImageObject& image, const VkImageSubresourceLayers& layers, const VkOffset3D (&corners)[2]) {
  const ImageLevel level = image.is_volume ? image.part(layers.mipLevel)
                                           : image.part(layers.mipLevel, layers.baseArrayLayer, layers.layerCount);
  const std::array depths =
      image.is_volume ? std::array{corners[0].z, corners[1].z} : std::array{0, static_cast<int32_t>(level.depth)};
  return {image.image.format, level, {{{corners[0].x, corners[1].x}, {corners[0].y, corners[1].y}, depths}}};
}

std::vector<BlitTaps> taps_along(const std::array<int32_t, 2>& source, uint32_t length,
                                 const std::array<int32_t, 2>& target, bool is_linear) {
  std::vector<BlitTaps> all;
  const auto inside = [&](double index) { return static_cast<uint32_t>(std::clamp<double>(index, 0, length - 1)); };
  for (int32_t at = std::min(target[0], target[1]); at < std::max(target[0], target[1]); ++at) {
    const double place =
        (at + 0.5 - target[0]) * (source[1] - source[0]) / (target[1] - target[0]) + source[0] - (is_linear ? 0.5 : 0);
    const double first = std::floor(place);
    all.push_back({static_cast<uint32_t>(at), {inside(first), inside(first + 1)}, is_linear ? place - first : 0});
  }
  return all;
}

void blit_texel(const BlitSide& source, const BlitSide& target, const std::array<BlitTaps, 3>& taps) {
  const auto texel_at = [](const BlitSide& side, uint32_t x, uint32_t y, uint32_t z) {
    return row_of(side.level, y, z) + size_t{x} * side.format.bytes;
  };
  std::byte* written = texel_at(target, taps[0].target, taps[1].target, taps[2].target);
  Texel sum = {};
  for (uint32_t corner = 0; corner < 8; ++corner) {
    double weight = 1;
    for (uint32_t axis = 0; axis < 3; ++axis)
      weight *= (corner >> axis & 1) != 0 ? taps[axis].second_weight : 1 - taps[axis].second_weight;
    if (weight == 0) continue;
    const std::byte* read =
        texel_at(source, taps[0].sources[corner & 1], taps[1].sources[corner >> 1 & 1], taps[2].sources[corner >> 2]);
    if (weight == 1 && source.format == target.format) return void(std::memcpy(written, read, target.format.bytes));
    const Texel numbers = decode_texel(source.format, read);
    for (size_t channel = 0; channel < sum.size(); ++channel) sum[channel] += weight * numbers[channel];
  }
  encode_texel(target.format, sum, written);
}

void blit(const BlitSide& source, const BlitSide& target, bool is_linear) {
  const std::array lengths = {source.level.width, source.level.height, source.level.depth};
  std::array<std::vector<BlitTaps>, 3> axes;
  for (size_t axis = 0; axis < 3; ++axis)
    axes[axis] = taps_along(source.edges[axis], lengths[axis], target.edges[axis], is_linear);
  for (const BlitTaps& z : axes[2]) {
    for (const BlitTaps& y : axes[1]) {
      for (const BlitTaps& x : axes[0]) blit_texel(source, target, {x, y, z});
    }
  }
}

template <typename Region>
void record_blits(VkCommandBuffer buffer, VkImage source, VkImage target, std::span<const Region> regions,
                  VkFilter filter) {
  for (const Region& region : regions) {
    from(buffer)->record([read = side_of(*from(source), region.srcSubresource, region.srcOffsets),
                          written = side_of(*from(target), region.dstSubresource, region.dstOffsets),
                          filter](Execution&) { blit(read, written, filter == VK_FILTER_LINEAR); });
  }
}

}  // namespace

void cmd_blit_image(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout,
                    uint32_t count, const VkImageBlit* regions, VkFilter filter) {
  record_blits(buffer, source, target, std::span(regions, count), filter);
}

void cmd_blit_image2(VkCommandBuffer buffer, const VkBlitImageInfo2* info) {
  record_blits(buffer, info->srcImage, info->dstImage, std::span(info->pRegions, info->regionCount), info->filter);
}

}  // namespace lanewise::driver
