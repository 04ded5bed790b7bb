#include "back/vulkan/launch.h"

#include "back/vulkan/needs.h"

namespace lanewise::vulkan {
namespace {

Result<> check_offset(uint64_t offset, uint64_t alignment) {
  if (offset % alignment == 0) return {};
  return unsupported({}, "a binding starts at byte {} of its buffer, and the Vulkan device needs a multiple of {}",
                     offset, alignment);
}

}  // namespace

Result<Buffer> Launch::memory_of(const Image& image, HostAccess access) {
  if (!image.format.has_depth || !image.format.has_stencil) return texels_of(image);
  LW_TRY(mirrors_.reclaim(&context_, texels_of(image), access));
  if (!split_.contains(&image)) split_[&image] = LW_TRY(SplitImage::of(image));
  return split_[&image].memory.bytes();
}

Result<> Launch::bind(const Bindings& bindings, std::vector<Buffer> inputs, std::span<const Image* const> targets) {
  written_ = bindings.addressable;
  for (const Image* target : targets) written_.push_back(LW_TRY(memory_of(*target, HostAccess::write)));
  inputs.insert(inputs.end(), written_.begin(), written_.end());
  for (const Slot& slot : pipeline_.slots) {
    for (const Descriptor& each : bindings.at(slot.set, slot.binding).first(slot.count)) {
      if (slot.image_type != nullptr) inputs.push_back(LW_TRY(memory_of(*each.image, HostAccess::read)));
      if (slot.image_type == nullptr && !slot.sampler) inputs.push_back(each.buffer);
    }
  }
  LW_TRY(mirrors_.send(context_, std::move(inputs)));
  for (const Slot& slot : pipeline_.slots) {
    for (uint32_t index = 0; index < slot.count; ++index)
      LW_TRY(describe(slot, index, bindings.at(slot.set, slot.binding)[index]));
  }
  for (const Image* target : targets) target_views_.push_back(LW_TRY(target_view(*target)));
  pushed_.assign(bindings.push_constants.begin(), bindings.push_constants.end());
  pushed_.resize(pipeline_.push_constant_bytes);
  return {};
}

Result<> Launch::run(const Dispatch& how, const Context::Commands& work) {
  LW_TRY(context_.run([&](VkCommandBuffer commands) { record(commands, work); }, how.control));
  for (const Buffer part : written_) {
    if (!part.empty()) mirrors_.holding(part).note_written(part);
  }
  if (how.device_time != nullptr) *how.device_time = LW_TRY(context_.elapsed());
  LW_TRY(mirrors_.settle(&context_));
  if (split_target_ != nullptr) split_target_->join();
  return {};
}

Result<> Launch::describe(const Slot& slot, uint32_t index, const Descriptor& descriptor) {
  VkDescriptorBufferInfo buffer = {};
  VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkBufferView texels = VK_NULL_HANDLE;
  const auto image_of = [&] {
    return split_.contains(descriptor.image) ? &split_.at(descriptor.image).depths : descriptor.image;
  };
  switch (slot.type) {
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: buffer = LW_TRY(buffer_range(slot, descriptor.buffer)); break;
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: texels = LW_TRY(texel_view(slot, *descriptor.image)); break;
    default:
      if (slot.image_type != nullptr)
        image.imageView =
            LW_TRY(image_view(LW_TRY(ImageKey::of(*image_of(), *slot.image_type)), *image_of(), slot.is_written));
      if (slot.sampler) image.sampler = hold(LW_TRY(create_sampler(context_, *descriptor.sampler, *slot.sampler)));
  }
  if (slot.is_written)
    written_.push_back(slot.image_type != nullptr ? texels_of(*descriptor.image, 1) : descriptor.buffer);
  const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      nullptr,
                                      pipeline_.sets[slot.set],
                                      slot.binding,
                                      index,
                                      1,
                                      slot.type,
                                      &image,
                                      &buffer,
                                      &texels};
  vk_.UpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
  return {};
}

Result<VkDescriptorBufferInfo> Launch::buffer_range(const Slot& slot, Buffer memory) {
  if (memory.empty()) {
    if (context_.adapter.offers("nullDescriptor")) return VkDescriptorBufferInfo{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    return unsupported({}, "an empty buffer needs the feature nullDescriptor, which the Vulkan device lacks");
  }
  const Mirror& mirror = mirrors_.holding(memory);
  VkDescriptorBufferInfo range = {mirror.copy.buffer.get(), mirror.offset_of(memory.data()), memory.size()};
  if (slot.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
    LW_TRY(check_offset(range.offset, limits_.minUniformBufferOffsetAlignment));
    LW_TRY(check_limit("a uniform buffer's size", range.range, "maxUniformBufferRange", limits_.maxUniformBufferRange));
  } else {
    LW_TRY(check_offset(range.offset, limits_.minStorageBufferOffsetAlignment));
    LW_TRY(check_limit("a storage buffer's size", range.range, "maxStorageBufferRange", limits_.maxStorageBufferRange));
  }
  return range;
}

Result<VkBufferView> Launch::texel_view(const Slot& slot, const Image& image) {
  if (image.format.has_depth || image.format.has_stencil) {
    return unsupported({}, "Vulkan has no texel buffer of the format {}", format_name(image.format));
  }
  const Mirror& mirror = mirrors_.holding(texels_of(image));
  const uint64_t offset = mirror.offset_of(image.levels[0].data);
  LW_TRY(check_offset(offset, limits_.minTexelBufferOffsetAlignment));
  const bool is_storage = slot.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
  // A view's format must allow every use of its buffer, so it gets a buffer of its own over the same memory.
  const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = mirror.host.size(),
      .usage = is_storage ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT};
  const Instance& vk = context_.vk;
  const VkBuffer alias = hold(LW_TRY(context_.create(vk.CreateBuffer, vk.DestroyBuffer, info, "a texel buffer")));
  LW_TRY(check(vk.BindBufferMemory(context_.device, alias, mirror.copy.memory.get(), 0), "making a texel buffer"));
  return hold(LW_TRY(create_texel_view(context_, image, is_storage, alias, offset)));
}

Result<VkImageView> Launch::image_view(const ImageKey& key, const Image& image, bool is_written) {
  Mirror& mirror = mirrors_.holding(texels_of(image));
  DeviceImage& copy = mirror.images[key];
  if (!copy.image) copy = LW_TRY(create_image(context_, key, image));
  ImageUse& use = images_[&copy];
  use = {&mirror, regions_of(key, image, mirror.host.data()), use.is_written || is_written};
  return hold(LW_TRY(create_view(context_, key, copy.image.get(), image.swizzles)));
}

Result<VkImageView> Launch::target_view(const Image& image) {
  const ImageKey key = LW_TRY(ImageKey::of_target(image));
  if (!split_.contains(&image)) return image_view(key, image, /*is_written=*/true);
  split_target_ = &split_.at(&image);
  const VkImageView view = LW_TRY(image_view(key, split_target_->depths, /*is_written=*/true));
  Mirror& mirror = mirrors_.holding(split_target_->memory.bytes());
  std::vector<VkBufferImageCopy>& regions = images_.at(&mirror.images.at(key)).regions;
  regions.push_back(regions_of(key, split_target_->stencils, mirror.host.data())[0]);
  regions[0].imageSubresource.aspectMask = VK_IMAGE_ASPECT_DEPTH_BIT;
  regions[1].imageSubresource.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
  return view;
}

void Launch::record(VkCommandBuffer commands, const Context::Commands& work) {
  for (const auto& [copy, use] : images_) {
    if (std::exchange(copy->edition, use.mirror->edition) == use.mirror->edition) continue;
    vk_.CmdCopyBufferToImage(commands, use.mirror->copy.buffer.get(), copy->image.get(), VK_IMAGE_LAYOUT_GENERAL,
                             use.regions.size(), use.regions.data());
  }
  context_.barrier(commands);
  const VkPipelineLayout layout = pipeline_.layout.get();
  vk_.CmdBindPipeline(commands, pipeline_.kind, pipeline_.handle.get());
  if (!pipeline_.sets.empty())
    vk_.CmdBindDescriptorSets(commands, pipeline_.kind, layout, 0, pipeline_.sets.size(), pipeline_.sets.data(), 0,
                              nullptr);
  if (!pushed_.empty()) vk_.CmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, pushed_.size(), pushed_.data());
  context_.record_timed(commands, work);
  for (const auto& [copy, use] : images_) {
    if (!use.is_written) continue;
    context_.barrier(commands);
    vk_.CmdCopyImageToBuffer(commands, copy->image.get(), VK_IMAGE_LAYOUT_GENERAL, use.mirror->copy.buffer.get(),
                             use.regions.size(), use.regions.data());
  }
}

}  // namespace lanewise::vulkan
