#include "back/vulkan/images.h"

#include <algorithm>

#include <lanewise/passes.h>

#include "back/vulkan/needs.h"
#include "back/vulkan/registry.h"
#include "spirv/grammar.h"

namespace lanewise::vulkan {
namespace {

VkImageViewType view_type_of(spv::Dim dimensions, bool is_array) {
  switch (dimensions) {
    case spv::Dim::Dim1D: return is_array ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case spv::Dim::Dim3D: return VK_IMAGE_VIEW_TYPE_3D;
    case spv::Dim::Cube: return is_array ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default: return is_array ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  }
}

VkImageSubresourceRange whole_of(const ImageKey& key) { return {key.aspect, 0, key.levels, 0, key.layers}; }

// Back through loads and indexing.
spirv::Id sampler_behind(const spirv::Module& module, spirv::Id value) {
  using enum spv::Op;
  const spirv::Instruction& made = module.at(value);
  switch (made.opcode()) {
    case OpSampledImage: return sampler_behind(module, made.id_operand(1));
    case OpLoad:
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpCopyObject: return sampler_behind(module, made.id_operand(0));
    default: return value;
  }
}

}  // namespace

Result<VkFormat> vulkan_format(const Format& format) {
  // A job pads a vec3, which only its stride needs to say.
  Format bare = format;
  if (format.channels[0].bits >= 32 && format.channels[2].bits != 0 && format.channels[3].bits == 0)
    bare.bytes = 3 * format.channels[0].bits / 8;
  const auto found = std::ranges::find(format_numbers, "VK_FORMAT_" + format_name(bare), &NamedNumber::name);
  if (found != format_numbers.end()) return static_cast<VkFormat>(found->number);
  return unsupported({}, "the format {} is not supported on a Vulkan device", format_name(format));
}

Result<ImageKey> ImageKey::of_target(const Image& image) {
  const Format& format = image.format;
  const VkImageAspectFlags aspect =
      (format.has_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) | (format.has_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
  return ImageKey{
      .texels = image.levels[0].data,
      .format = LW_TRY(vulkan_format(format)),
      .aspect = aspect != 0 ? aspect : VkImageAspectFlags{VK_IMAGE_ASPECT_COLOR_BIT},
      .extent = {image.levels[0].width, image.levels[0].height, 1},
      .use = aspect != 0 ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
}

Result<ImageKey> ImageKey::of(const Image& image, const spirv::Instruction& type) {
  const spv::Dim dimensions{type.operand(1)};
  const bool is_array = type.operand(3) != 0;
  if (type.operand(4) != 0) return unsupported({}, "a multisampled image is not supported");
  const ImageLevel& top = image.levels[0];
  const bool is_storage = type.operand(5) == 2;
  ImageKey key = {.texels = top.data,
                  .format = LW_TRY(vulkan_format(image.format)),
                  .view_type = view_type_of(dimensions, is_array),
                  .extent = {top.width, dimensions == spv::Dim::Dim1D ? 1 : top.height,
                             dimensions == spv::Dim::Dim3D ? top.depth : 1},
                  .layers = is_array                       ? top.depth
                            : dimensions == spv::Dim::Cube ? 6
                                                           : 1,
                  .levels = is_storage ? 1 : image.level_count,
                  .use = is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT};
  if (dimensions == spv::Dim::Cube && (top.depth % 6 != 0 || top.width != top.height)) {
    return error({}, "a cube needs six square faces, and this image is {}x{}x{}", top.width, top.height, top.depth);
  }
  // Only a depth format can be compared with, and this one has the same bits.
  const bool is_shadow = type.operand(2) == 1 && !is_storage && key.format == VK_FORMAT_R32_SFLOAT;
  if (is_shadow) key.format = VK_FORMAT_D32_SFLOAT;
  if (is_shadow || image.format.has_depth) key.aspect = VK_IMAGE_ASPECT_DEPTH_BIT;
  if (image.format.has_stencil) key.aspect = VK_IMAGE_ASPECT_STENCIL_BIT;
  return key;
}

Buffer texels_of(const Image& image, uint32_t levels) {
  std::byte* first = image.levels[0].data;
  std::byte* end = first;
  for (const ImageLevel& level : std::span(image.levels).first(std::min(levels, image.level_count))) {
    first = std::min(first, level.data);
    end = std::max(end, level.data + bytes_spanned(level, image.format));
  }
  return {first, end};
}

Result<DeviceImage> create_image(Context& context, const ImageKey& key, const Image& image) {
  const Instance& vk = context.vk;
  const bool is_line = key.view_type == VK_IMAGE_VIEW_TYPE_1D || key.view_type == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
  const bool is_cube = key.view_type == VK_IMAGE_VIEW_TYPE_CUBE || key.view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
                                  .imageType = is_line                                  ? VK_IMAGE_TYPE_1D
                                               : key.view_type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                                                        : VK_IMAGE_TYPE_2D,
                                  .format = key.format,
                                  .extent = {key.extent[0], key.extent[1], key.extent[2]},
                                  .mipLevels = key.levels,
                                  .arrayLayers = key.layers,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = key.use | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImageFormatProperties most;
  if (vk.GetPhysicalDeviceImageFormatProperties(context.adapter.handle, info.format, info.imageType, info.tiling,
                                                info.usage, info.flags, &most) != VK_SUCCESS) {
    return unsupported({}, "the Vulkan device has no such {} image of the format {}",
                       key.use == VK_IMAGE_USAGE_STORAGE_BIT ? "storage" : "sampled", format_name(image.format));
  }
  LW_TRY(check_limit("an image's width", info.extent.width, "maxExtent", most.maxExtent.width));
  LW_TRY(check_limit("an image's height", info.extent.height, "maxExtent", most.maxExtent.height));
  LW_TRY(check_limit("an image's depth", info.extent.depth, "maxExtent", most.maxExtent.depth));
  LW_TRY(check_limit("an image's number of layers", key.layers, "maxArrayLayers", most.maxArrayLayers));

  DeviceImage made;
  made.image = LW_TRY(context.create(vk.CreateImage, vk.DestroyImage, info, "an image"));
  VkMemoryRequirements needs;
  vk.GetImageMemoryRequirements(context.device, made.image.get(), &needs);
  made.memory = LW_TRY(context.allocate(needs));
  LW_TRY(check(vk.BindImageMemory(context.device, made.image.get(), made.memory.get(), 0), "making an image"));
  const VkImageMemoryBarrier to_general = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                           .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .image = made.image.get(),
                                           .subresourceRange = whole_of(key)};
  LW_TRY(context.run([&](VkCommandBuffer commands) {
    vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                          nullptr, 1, &to_general);
  }));
  return made;
}

Result<Owned<VkImageView>> create_view(const Context& context, const ImageKey& key, VkImage image,
                                       const Swizzles& swizzles) {
  const auto source = [&](size_t component) {
    constexpr std::array by_swizzle = {VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_G,    VK_COMPONENT_SWIZZLE_B,
                                       VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_ZERO, VK_COMPONENT_SWIZZLE_ONE};
    return key.use != VK_IMAGE_USAGE_SAMPLED_BIT ? VK_COMPONENT_SWIZZLE_IDENTITY
                                                 : by_swizzle[static_cast<size_t>(swizzles[component])];
  };
  return context.create(context.vk.CreateImageView, context.vk.DestroyImageView,
                        {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                         .image = image,
                         .viewType = key.view_type,
                         .format = key.format,
                         .components = {source(0), source(1), source(2), source(3)},
                         .subresourceRange = whole_of(key)},
                        "an image view");
}

std::vector<VkBufferImageCopy> regions_of(const ImageKey& key, const Image& image, const std::byte* start) {
  std::vector<VkBufferImageCopy> regions;
  for (uint32_t index = 0; index < key.levels; ++index) {
    const ImageLevel& level = image.levels[index];
    const auto side = [&](size_t axis) { return std::max(key.extent[axis] >> index, 1U); };
    regions.push_back({.bufferOffset = static_cast<uint64_t>(level.data - start),
                       .bufferRowLength = level.row_pitch / image.format.bytes,
                       .bufferImageHeight = level.row_pitch != 0 ? level.slice_pitch / level.row_pitch : 0,
                       .imageSubresource = {key.aspect, index, 0, std::min(key.layers, level.depth)},
                       .imageExtent = {side(0), side(1), side(2)}});
  }
  return regions;
}

Result<Owned<VkBufferView>> create_texel_view(const Context& context, const Image& image, bool is_storage,
                                              VkBuffer buffer, uint64_t offset) {
  const VkFormat format = LW_TRY(vulkan_format(image.format));
  VkFormatProperties uses;
  context.vk.GetPhysicalDeviceFormatProperties(context.adapter.handle, format, &uses);
  if (!(uses.bufferFeatures &
        (is_storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT))) {
    return unsupported({}, "the Vulkan device has no such texel buffer of the format {}", format_name(image.format));
  }
  const uint64_t count = image.levels[0].width;
  LW_TRY(check_limit("a texel buffer's length", count, "maxTexelBufferElements",
                     context.adapter.properties.limits.maxTexelBufferElements));
  return context.create(
      context.vk.CreateBufferView, context.vk.DestroyBufferView,
      {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer, format, offset, count * image.format.bytes},
      "a texel buffer");
}

Result<std::map<spirv::Id, SamplerUse>> sampler_uses(const spirv::Module& module) {
  std::map<spirv::Id, SamplerUse> uses;
  const auto is_sampled_image = [](const spirv::Instruction& type) {
    return type.opcode() == spv::Op::OpTypeSampledImage;
  };
  if (std::ranges::none_of(module.section(spirv::Section::globals), is_sampled_image)) return uses;
  spirv::Module flat = module.clone();
  LW_TRY(passes::inline_calls(flat));
  flat.for_each_instruction([&](const spirv::Instruction& instruction) {
    const std::string_view name = spirv::grammar.opcodes.find(static_cast<uint32_t>(instruction.opcode()))->name;
    if (!name.starts_with("OpImageSample") && !name.ends_with("Gather")) return;
    const spirv::Instruction& sampled = flat.at(flat.at(instruction.id_operand(0)).type());
    SamplerUse& use = uses[sampler_behind(flat, instruction.id_operand(0))];
    use.compares |= name.find("Dref") != std::string_view::npos;
    use.gives_integers |= flat.at(flat.at(sampled.id_operand(0)).id_operand(0)).opcode() == spv::Op::OpTypeInt;
  });
  return uses;
}

// The runtime's enumerations are in Vulkan's order, but Vulkan has each border twice.
Result<Owned<VkSampler>> create_sampler(const Context& context, const Sampler& sampler, SamplerUse use) {
  const bool has_levels = sampler.normalized_coordinates;
  const auto address = [&](size_t axis) { return static_cast<VkSamplerAddressMode>(sampler.address[axis]); };
  return context.create(
      context.vk.CreateSampler, context.vk.DestroySampler,
      {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
       .magFilter = static_cast<VkFilter>(sampler.magnify),
       .minFilter = static_cast<VkFilter>(has_levels ? sampler.minify : sampler.magnify),
       .mipmapMode = static_cast<VkSamplerMipmapMode>(has_levels ? sampler.mipmap : Filter::nearest),
       .addressModeU = address(0),
       .addressModeV = address(1),
       .addressModeW = address(2),
       .mipLodBias = sampler.lod_bias,
       .compareEnable = use.compares,
       .compareOp = static_cast<VkCompareOp>(sampler.compare),
       .minLod = has_levels ? sampler.min_lod : 0,
       .maxLod = has_levels ? sampler.max_lod : 0,
       .borderColor = static_cast<VkBorderColor>(2 * static_cast<int>(sampler.border) + use.gives_integers),
       .unnormalizedCoordinates = !has_levels},
      "a sampler");
}

}  // namespace lanewise::vulkan
