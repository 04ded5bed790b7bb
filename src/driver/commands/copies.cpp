// Copies, fills and clears. The older and the newer form of each command have regions with the same members.
#include <cstring>

#include "driver/command_buffer.h"
#include "driver/commands/texel_box.h"
#include "runtime/texel.h"

namespace lanewise::driver {
namespace {

void record_copy(VkCommandBuffer buffer, const ImageLevel& source, const ImageLevel& target, size_t texel_bytes) {
  from(buffer)->record([=](Execution&) {
    for (uint32_t z = 0; z < std::min(source.depth, target.depth); ++z) {
      for (uint32_t y = 0; y < source.height; ++y)
        std::memmove(row_of(target, y, z), row_of(source, y, z), source.width * texel_bytes);
    }
  });
}

template <typename Region>
void copy_buffer(VkCommandBuffer buffer, VkBuffer source, VkBuffer target, std::span<const Region> regions) {
  for (const Region& region : regions) {
    const Buffer read = from(source)->range(region.srcOffset, region.size);
    const Buffer written = from(target)->range(region.dstOffset, read.size());
    if (!written.empty())
      from(buffer)->record([=](Execution&) { std::memmove(written.data(), read.data(), written.size()); });
  }
}

template <typename Region>
void copy_image(VkCommandBuffer buffer, VkImage source, VkImage target, std::span<const Region> regions) {
  for (const Region& region : regions) {
    record_copy(buffer, box_of(*from(source), region.srcSubresource, region.srcOffset, region.extent),
                box_of(*from(target), region.dstSubresource, region.dstOffset, region.extent),
                from(source)->image.format.bytes);
  }
}

template <typename Region>
void copy_texels(VkCommandBuffer buffer, VkBuffer linear, VkImage image, bool is_to_image,
                 std::span<const Region> regions) {
  const uint32_t texel_bytes = from(image)->image.format.bytes;
  for (const Region& region : regions) {
    const ImageLevel in_image = box_of(*from(image), region.imageSubresource, region.imageOffset, region.imageExtent);
    ImageLevel in_buffer = in_image;
    in_buffer.data = from(linear)->bytes.data() + region.bufferOffset;
    in_buffer.row_pitch = std::max(region.bufferRowLength, in_image.width) * texel_bytes;
    in_buffer.slice_pitch = std::max(region.bufferImageHeight, in_image.height) * in_buffer.row_pitch;
    record_copy(buffer, is_to_image ? in_buffer : in_image, is_to_image ? in_image : in_buffer, texel_bytes);
  }
}

std::vector<std::byte> texel_of(const Format& format, const VkClearColorValue& color) {
  Texel numbers = {};
  for (size_t index = 0; index < numbers.size(); ++index) {
    const Encoding encoding = format.channels[0].encoding;
    numbers[index] = encoding == Encoding::uint   ? static_cast<double>(color.uint32[index])
                     : encoding == Encoding::sint ? static_cast<double>(color.int32[index])
                                                  : color.float32[index];
  }
  std::vector<std::byte> texel(format.bytes);
  // A 64-bit integer is given as two words.
  format.channels[0].bits == 64 ? void(std::memcpy(texel.data(), color.uint32, texel.size()))
                                : encode_texel(format, numbers, texel.data());
  return texel;
}

}  // namespace

void cmd_copy_buffer(VkCommandBuffer buffer, VkBuffer source, VkBuffer target, uint32_t count,
                     const VkBufferCopy* regions) {
  copy_buffer(buffer, source, target, std::span(regions, count));
}

void cmd_copy_buffer2(VkCommandBuffer buffer, const VkCopyBufferInfo2* info) {
  copy_buffer(buffer, info->srcBuffer, info->dstBuffer, std::span(info->pRegions, info->regionCount));
}

void cmd_copy_image(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout,
                    uint32_t count, const VkImageCopy* regions) {
  copy_image(buffer, source, target, std::span(regions, count));
}

void cmd_copy_image2(VkCommandBuffer buffer, const VkCopyImageInfo2* info) {
  copy_image(buffer, info->srcImage, info->dstImage, std::span(info->pRegions, info->regionCount));
}

void cmd_copy_buffer_to_image(VkCommandBuffer buffer, VkBuffer source, VkImage target, VkImageLayout, uint32_t count,
                              const VkBufferImageCopy* regions) {
  copy_texels(buffer, source, target, true, std::span(regions, count));
}

void cmd_copy_buffer_to_image2(VkCommandBuffer buffer, const VkCopyBufferToImageInfo2* info) {
  copy_texels(buffer, info->srcBuffer, info->dstImage, true, std::span(info->pRegions, info->regionCount));
}

void cmd_copy_image_to_buffer(VkCommandBuffer buffer, VkImage source, VkImageLayout, VkBuffer target, uint32_t count,
                              const VkBufferImageCopy* regions) {
  copy_texels(buffer, target, source, false, std::span(regions, count));
}

void cmd_copy_image_to_buffer2(VkCommandBuffer buffer, const VkCopyImageToBufferInfo2* info) {
  copy_texels(buffer, info->dstBuffer, info->srcImage, false, std::span(info->pRegions, info->regionCount));
}

void cmd_update_buffer(VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                       const void* data) {
  const Buffer written = from(target)->range(offset, size);
  const auto* bytes = static_cast<const std::byte*>(data);
  from(buffer)->record([written, kept = std::vector(bytes, bytes + written.size())](Execution&) {
    std::ranges::copy(kept, written.begin());
  });
}

void cmd_fill_buffer(VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size, uint32_t word) {
  const Buffer range = from(target)->range(offset, size);
  from(buffer)->record([written = range.first(range.size() / sizeof word * sizeof word), word](Execution&) {
    fill_with(written, std::as_bytes(std::span(&word, 1)));
  });
}

void cmd_clear_color_image(VkCommandBuffer buffer, VkImage handle, VkImageLayout, const VkClearColorValue* color,
                           uint32_t count, const VkImageSubresourceRange* ranges) {
  const ImageObject& image = *from(handle);
  for (const VkImageSubresourceRange& range : std::span(ranges, count)) {
    for (uint32_t level = range.baseMipLevel;
         level < image.image.level_count && level - range.baseMipLevel < range.levelCount; ++level) {
      const ImageLevel part =
          image.is_volume ? image.part(level) : image.part(level, range.baseArrayLayer, range.layerCount);
      from(buffer)->record([bytes = Buffer(part.data, size_t{part.depth} * part.slice_pitch),
                            texel = texel_of(image.image.format, *color)](Execution&) { fill_with(bytes, texel); });
    }
  }
}

}  // namespace lanewise::driver
