#include "driver/images.h"

#include "driver/formats.h"
#include "driver/properties.h"

namespace lanewise::driver {
namespace {

ImageObject laid_out(const VkImageCreateInfo& info) {
  ImageObject made = {.is_volume = info.imageType == VK_IMAGE_TYPE_3D};
  const Format* format = offered_format(info.format);
  if (format == nullptr) return made;
  made.image = {*format, std::min(info.mipLevels, Image::max_levels)};
  for (uint32_t index = 0; index < made.image.level_count; ++index) {
    const auto shrunk = [&](uint32_t side) { return std::max(side >> index, 1U); };
    ImageLevel& level = made.image.levels[index] = {nullptr, shrunk(info.extent.width), shrunk(info.extent.height),
                                                    made.is_volume ? shrunk(info.extent.depth) : info.arrayLayers};
    level.row_pitch = level.width * format->bytes;
    const uint64_t slice = uint64_t{level.row_pitch} * level.height;
    level.slice_pitch = slice;
    made.level_offsets[index] = made.size;
    made.size += slice * level.depth;
  }
  return made;
}

Swizzle swizzle_of(VkComponentSwizzle given, Swizzle own) {
  if (given == VK_COMPONENT_SWIZZLE_IDENTITY) return own;
  if (given == VK_COMPONENT_SWIZZLE_ZERO || given == VK_COMPONENT_SWIZZLE_ONE)
    return given == VK_COMPONENT_SWIZZLE_ZERO ? Swizzle::zero : Swizzle::one;
  return static_cast<Swizzle>(given - VK_COMPONENT_SWIZZLE_R);
}

}  // namespace

ImageLevel ImageObject::part(uint32_t level, uint32_t first_layer, uint32_t layer_count) const {
  ImageLevel layers = image.levels[level];
  layers.data += size_t{first_layer} * layers.slice_pitch;
  layers.depth = std::min(layer_count, layers.depth - first_layer);
  return layers;
}

VkResult create_image(VkDevice, const VkImageCreateInfo* info, const VkAllocationCallbacks*, VkImage* image) {
  VkImageFormatProperties limits;
  const VkResult is_offered = image_limits({.format = info->format,
                                            .type = info->imageType,
                                            .tiling = info->tiling,
                                            .usage = info->usage,
                                            .flags = info->flags},
                                           limits);
  if (is_offered != VK_SUCCESS || info->samples != VK_SAMPLE_COUNT_1_BIT) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const bool fits = info->extent.width <= limits.maxExtent.width && info->extent.height <= limits.maxExtent.height &&
                    info->extent.depth <= limits.maxExtent.depth && info->arrayLayers <= limits.maxArrayLayers;
  auto made = std::make_unique<ImageObject>(laid_out(*info));
  return fits && made->size <= largest_allocation ? hand_over(std::move(made), image) : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

void get_image_memory_requirements(VkDevice, VkImage image, VkMemoryRequirements* requirements) {
  *requirements = requirements_for(from(image)->size);
}

void get_image_memory_requirements2(VkDevice, const VkImageMemoryRequirementsInfo2* info,
                                    VkMemoryRequirements2* requirements) {
  give_requirements(from(info->image)->size, *requirements);
}

void get_device_image_memory_requirements(VkDevice, const VkDeviceImageMemoryRequirements* info,
                                          VkMemoryRequirements2* requirements) {
  give_requirements(laid_out(*info->pCreateInfo).size, *requirements);
}

void get_image_sparse_memory_requirements(VkDevice, VkImage, uint32_t* count, VkSparseImageMemoryRequirements*) {
  *count = 0;
}
void get_image_sparse_memory_requirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2*, uint32_t* count,
                                           VkSparseImageMemoryRequirements2*) {
  *count = 0;
}
void get_device_image_sparse_memory_requirements(VkDevice, const VkDeviceImageMemoryRequirements*, uint32_t* count,
                                                 VkSparseImageMemoryRequirements2*) {
  *count = 0;
}

VkResult bind_image_memory(VkDevice, VkImage handle, VkDeviceMemory memory, VkDeviceSize offset) {
  ImageObject& image = *from(handle);
  const Buffer bytes = bound_range(memory, offset, image.size);
  if (bytes.size() < image.size) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (uint32_t index = 0; index < image.image.level_count; ++index)
    image.image.levels[index].data = bytes.data() + image.level_offsets[index];
  return VK_SUCCESS;
}

VkResult bind_image_memory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo* infos) {
  for (const VkBindImageMemoryInfo& info : std::span(infos, count)) {
    if (const VkResult result = bind_image_memory(device, info.image, info.memory, info.memoryOffset);
        result != VK_SUCCESS)
      return result;
  }
  return VK_SUCCESS;
}

void get_image_subresource_layout(VkDevice, VkImage handle, const VkImageSubresource* which,
                                  VkSubresourceLayout* layout) {
  const ImageObject& image = *from(handle);
  const ImageLevel& level = image.image.levels[which->mipLevel];
  const uint64_t slice = level.slice_pitch;
  *layout = {image.level_offsets[which->mipLevel] + which->arrayLayer * slice,
             image.is_volume ? slice * level.depth : slice, level.row_pitch, slice, slice};
}

VkResult create_image_view(VkDevice, const VkImageViewCreateInfo* info, const VkAllocationCallbacks*,
                           VkImageView* view) {
  const ImageObject& whole = *from(info->image);
  const Format* format = offered_format(info->format);
  if (format == nullptr || format->bytes != whole.image.format.bytes) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const VkImageSubresourceRange& range = info->subresourceRange;
  const auto& [r, g, b, a] = info->components;
  Image image = {.format = *format,
                 .level_count = std::min(range.levelCount, whole.image.level_count - range.baseMipLevel),
                 .swizzles = {swizzle_of(r, Swizzle::red), swizzle_of(g, Swizzle::green), swizzle_of(b, Swizzle::blue),
                              swizzle_of(a, Swizzle::alpha)}};
  for (uint32_t index = 0; index < image.level_count; ++index) {
    const uint32_t level = range.baseMipLevel + index;
    image.levels[index] = info->viewType == VK_IMAGE_VIEW_TYPE_3D
                              ? whole.part(level)
                              : whole.part(level, range.baseArrayLayer, range.layerCount);
  }
  return hand_over(std::make_unique<ImageView>(ImageView{std::make_shared<const Image>(image)}), view);
}

// The runtime's enumerations are in Vulkan's order, and its border colours serve for integers too.
VkResult create_sampler(VkDevice, const VkSamplerCreateInfo* info, const VkAllocationCallbacks*, VkSampler* handle) {
  const auto address = [](VkSamplerAddressMode mode) { return static_cast<AddressMode>(mode); };
  const std::array modes = {address(info->addressModeU), address(info->addressModeV), address(info->addressModeW)};
  const bool has_border = std::ranges::count(modes, AddressMode::clamp_to_border) != 0;
  const Sampler sampler = {.magnify = static_cast<Filter>(info->magFilter),
                           .minify = static_cast<Filter>(info->minFilter),
                           .mipmap = static_cast<Filter>(info->mipmapMode),
                           .address = modes,
                           .border = static_cast<BorderColor>(has_border ? info->borderColor / 2 : 0),
                           .compare = static_cast<CompareOp>(info->compareEnable ? info->compareOp : 0),
                           .normalized_coordinates = !info->unnormalizedCoordinates,
                           .lod_bias = info->mipLodBias,
                           .min_lod = info->minLod,
                           .max_lod = info->maxLod};
  return hand_over(std::make_unique<SamplerObject>(SamplerObject{std::make_shared<const Sampler>(sampler)}), handle);
}

}  // namespace lanewise::driver
