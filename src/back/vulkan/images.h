// Images, texel buffers and samplers. An image is a copy of a part of a mirror, made and written back on the device.
#pragma once

#include "back/vulkan/context.h"

namespace lanewise::vulkan {

// What decides the VkImage that a view of the host's texels needs.
struct ImageKey {
  // `type` is the shader's OpTypeImage.
  static Result<ImageKey> of(const Image& image, const spirv::Instruction& type);
  static Result<ImageKey> of_target(const Image& image);

  const std::byte* texels = nullptr;
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkImageViewType view_type = VK_IMAGE_VIEW_TYPE_2D;
  VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;
  std::array<uint32_t, 3> extent = {};
  uint32_t layers = 1;
  uint32_t levels = 1;
  VkImageUsageFlags use = VK_IMAGE_USAGE_SAMPLED_BIT;

  auto operator<=>(const ImageKey&) const = default;
};

struct DeviceImage {
  Owned<VkDeviceMemory> memory;
  Owned<VkImage> image;
  uint64_t edition = 0;  // of the mirror, when it last agreed with this
};

Result<VkFormat> vulkan_format(const Format& format);

// From the first byte of any of those levels to the last.
Buffer texels_of(const Image& image, uint32_t levels = Image::max_levels);

Result<DeviceImage> create_image(Context& context, const ImageKey& key, const Image& image);
Result<Owned<VkImageView>> create_view(const Context& context, const ImageKey& key, VkImage image,
                                       const Swizzles& swizzles);
// One for each level. `start` is the byte of the host's with which the buffer begins.
std::vector<VkBufferImageCopy> regions_of(const ImageKey& key, const Image& image, const std::byte* start);

Result<Owned<VkBufferView>> create_texel_view(const Context& context, const Image& image, bool is_storage,
                                              VkBuffer buffer, uint64_t offset);

// Vulkan fixes these in a sampler, where the other devices take them from each instruction.
struct SamplerUse {
  bool compares = false;
  bool gives_integers = false;

  bool operator==(const SamplerUse&) const = default;
};
// By the sampler's variable.
Result<std::map<spirv::Id, SamplerUse>> sampler_uses(const spirv::Module& module);
Result<Owned<VkSampler>> create_sampler(const Context& context, const Sampler& sampler, SamplerUse use);

}  // namespace lanewise::vulkan
