#include "driver/formats.h"

#include <bit>
#include <map>

#include "driver/memory.h"
#include "driver/properties.h"

namespace lanewise::driver {
namespace {

// Scaled formats are for vertices, and a stencil is of no use without drawing.
bool is_worth_offering(const Format& format) {
  const Channel& first = format.channels[0];
  if (format.has_stencil || first.encoding == Encoding::uscaled || first.encoding == Encoding::sscaled) return false;
  return first.bits < 64 || (format.bytes == 8 && holds_integers(format));
}

VkFormatFeatureFlags2 image_features(const Format& format) {
  const Channel& first = format.channels[0];
  VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
  if (first.bits < 64)
    features |=
        VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT | VK_FORMAT_FEATURE_2_BLIT_DST_BIT;
  if (!holds_integers(format)) features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  if (format.has_depth) return features | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
  if (first.encoding == Encoding::srgb || format.shared_exponent || !std::has_single_bit(format.bytes)) return features;
  features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
              VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
  return features |
         (first.bits >= 32 && first.bits == 8 * format.bytes ? VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT : 0);
}

VkFormatFeatureFlags2 buffer_features(const Format& format) {
  const VkFormatFeatureFlags2 of_images =
      format.has_depth || format.channels[0].encoding == Encoding::srgb ? 0 : image_features(format);
  const auto as = [&](VkFormatFeatureFlags2 image, VkFormatFeatureFlags2 buffer) {
    return (of_images & image) != 0 ? buffer : 0;
  };
  return as(VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT, VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT) |
         as(VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT, VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT) |
         as(VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT, VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT) |
         (of_images &
          (VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT));
}

VkImageUsageFlags usages_of(const Format& format, VkImageCreateFlags flags) {
  const VkFormatFeatureFlags2 features = image_features(format);
  // A view in another format of the same size may have any usage that one of those has.
  const bool is_extended =
      (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) != 0 && !format.has_depth && std::has_single_bit(format.bytes);
  return VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
         (is_extended || (features & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT) != 0 ? VK_IMAGE_USAGE_SAMPLED_BIT : 0) |
         (is_extended || (features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) != 0 ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

}  // namespace

const Format* offered_format(VkFormat format) {
  static const std::map<VkFormat, Format> offered = [] {
    std::map<VkFormat, Format> all;
    for (const auto& [number, name] : format_names) {
      if (const std::optional<Format> known = format_named(name); known && is_worth_offering(*known))
        all.emplace(number, *known);
    }
    return all;
  }();
  const auto found = offered.find(format);
  return found != offered.end() ? &found->second : nullptr;
}

VkResult image_limits(const VkPhysicalDeviceImageFormatInfo2& image, VkImageFormatProperties& limits) {
  constexpr VkImageCreateFlags known_flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
                                             VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT |
                                             VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
  limits = {};
  const Format* format = offered_format(image.format);
  if (format == nullptr || (image.flags & ~known_flags) != 0 || (image.usage & ~usages_of(*format, image.flags)) != 0 ||
      image.tiling > VK_IMAGE_TILING_LINEAR)
    return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const bool is_volume = image.type == VK_IMAGE_TYPE_3D;
  const uint32_t side = is_volume ? largest_volume_side : largest_image_side;
  limits = {{side, image.type == VK_IMAGE_TYPE_1D ? 1 : side, is_volume ? side : 1},
            static_cast<uint32_t>(std::bit_width(side)),
            is_volume ? 1 : most_image_layers,
            VK_SAMPLE_COUNT_1_BIT,
            largest_allocation};
  return VK_SUCCESS;
}

void get_physical_device_format_properties(VkPhysicalDevice, VkFormat number, VkFormatProperties* properties) {
  constexpr VkFormatFeatureFlags2 older_flags = INT32_MAX;
  const Format* format = offered_format(number);
  const auto of_images =
      static_cast<VkFormatFeatureFlags>(format != nullptr ? image_features(*format) & older_flags : 0);
  *properties = {of_images, of_images,
                 static_cast<VkFormatFeatureFlags>(format != nullptr ? buffer_features(*format) & older_flags : 0)};
}

void get_physical_device_format_properties2(VkPhysicalDevice device, VkFormat number, VkFormatProperties2* properties) {
  get_physical_device_format_properties(device, number, &properties->formatProperties);
  auto* wide = chained<VkFormatProperties3>(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
  if (wide == nullptr) return;
  const Format* format = offered_format(number);
  wide->linearTilingFeatures = wide->optimalTilingFeatures = format != nullptr ? image_features(*format) : 0;
  wide->bufferFeatures = format != nullptr ? buffer_features(*format) : 0;
}

VkResult get_physical_device_image_format_properties(VkPhysicalDevice, VkFormat format, VkImageType type,
                                                     VkImageTiling tiling, VkImageUsageFlags usage,
                                                     VkImageCreateFlags flags, VkImageFormatProperties* limits) {
  return image_limits({.format = format, .type = type, .tiling = tiling, .usage = usage, .flags = flags}, *limits);
}

VkResult get_physical_device_image_format_properties2(VkPhysicalDevice, const VkPhysicalDeviceImageFormatInfo2* image,
                                                      VkImageFormatProperties2* limits) {
  const auto* asked = chained<const VkPhysicalDeviceExternalImageFormatInfo>(
      image->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
  const VkExternalMemoryHandleTypeFlags kind = asked != nullptr ? asked->handleType : 0;
  if (auto* external =
          chained<VkExternalImageFormatProperties>(limits->pNext, VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES))
    external->externalMemoryProperties = external_memory(kind);
  if (auto* planes = chained<VkSamplerYcbcrConversionImageFormatProperties>(
          limits->pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_IMAGE_FORMAT_PROPERTIES))
    planes->combinedImageSamplerDescriptorCount = 1;
  if (kind == 0 || external_memory(kind).externalMemoryFeatures != 0)
    return image_limits(*image, limits->imageFormatProperties);
  limits->imageFormatProperties = {};
  return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

}  // namespace lanewise::driver
