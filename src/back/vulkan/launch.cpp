#include "back/vulkan/launch.h"

#include <algorithm>

#include "back/vulkan/needs.h"

namespace lanewise::vulkan {
namespace {

Buffer memory_of(const Slot& slot, const Descriptor& descriptor) {
  if (slot.image_type != nullptr) return texels_of(*descriptor.image);
  return slot.type == VK_DESCRIPTOR_TYPE_SAMPLER ? Buffer() : descriptor.buffer;
}

Result<> check_offset(uint64_t offset, uint64_t alignment) {
  if (offset % alignment == 0) return {};
  return unsupported({}, "a binding starts at byte {} of its buffer, and the Vulkan device needs a multiple of {}",
                     offset, alignment);
}

class Launch {
 public:
  Launch(Context& context, Mirrors& mirrors, const Program& program, const Pipeline& pipeline)
      : context_(context),
        vk_(context.vk),
        limits_(context.adapter.properties.limits),
        mirrors_(mirrors),
        program_(program),
        pipeline_(pipeline) {}

  Result<> bind(const Bindings& bindings) {
    std::vector<Buffer> used = bindings.addressable;
    for (const Slot& slot : pipeline_.slots) {
      for (const Descriptor& each : bindings.at(slot.set, slot.binding).first(slot.count))
        used.push_back(memory_of(slot, each));
    }
    LW_TRY(mirrors_.send(context_, std::move(used)));
    written_ = bindings.addressable;
    for (const Slot& slot : pipeline_.slots) {
      for (uint32_t index = 0; index < slot.count; ++index)
        LW_TRY(describe(slot, index, bindings.at(slot.set, slot.binding)[index]));
    }
    pushed_.assign(bindings.push_constants.begin(), bindings.push_constants.end());
    pushed_.resize(program_.push_constant_bytes);
    return {};
  }

  Result<> run(const Dispatch& dispatch) {
    const auto [x, y, z] = dispatch.groups;
    for (size_t axis = 0; axis < 3; ++axis) {
      LW_TRY(check_limit("a count of workgroups", dispatch.groups[axis], "maxComputeWorkGroupCount",
                         limits_.maxComputeWorkGroupCount[axis]));
    }
    LW_TRY(context_.run([&](VkCommandBuffer commands) { record(commands, dispatch.groups); }, dispatch.control));
    for (const Buffer part : written_) {
      if (!part.empty()) mirrors_.holding(part).note_written(part);
    }
    if (dispatch.control != nullptr) dispatch.control->groups_done += uint64_t{x} * y * z;
    if (dispatch.device_time != nullptr) *dispatch.device_time = LW_TRY(context_.elapsed());
    return {};
  }

 private:
  struct ImageUse {
    Mirror* mirror = nullptr;
    std::vector<VkBufferImageCopy> regions;
    bool is_written = false;
  };

  Result<> describe(const Slot& slot, uint32_t index, const Descriptor& descriptor) {
    VkDescriptorBufferInfo buffer = {};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    switch (slot.type) {
      case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
      case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER: buffer = LW_TRY(buffer_range(slot, descriptor.buffer)); break;
      case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER: texels = LW_TRY(texel_view(slot, *descriptor.image)); break;
      default:
        if (slot.image_type != nullptr) image.imageView = LW_TRY(image_view(slot, *descriptor.image));
        if (slot.sampler == spirv::Id::none) break;
        const auto use = program_.samplers.find(slot.sampler);
        image.sampler = hold(LW_TRY(create_sampler(context_, *descriptor.sampler,
                                                   use != program_.samplers.end() ? use->second : SamplerUse())));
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

  Result<VkDescriptorBufferInfo> buffer_range(const Slot& slot, Buffer memory) {
    if (memory.empty()) {
      if (context_.adapter.offers("nullDescriptor")) return VkDescriptorBufferInfo{VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
      return unsupported({}, "an empty buffer needs the feature nullDescriptor, which the Vulkan device lacks");
    }
    const Mirror& mirror = mirrors_.holding(memory);
    VkDescriptorBufferInfo range = {mirror.copy.buffer.get(), mirror.offset_of(memory.data()), memory.size()};
    if (slot.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
      LW_TRY(check_offset(range.offset, limits_.minUniformBufferOffsetAlignment));
      LW_TRY(
          check_limit("a uniform buffer's size", range.range, "maxUniformBufferRange", limits_.maxUniformBufferRange));
    } else {
      LW_TRY(check_offset(range.offset, limits_.minStorageBufferOffsetAlignment));
      LW_TRY(
          check_limit("a storage buffer's size", range.range, "maxStorageBufferRange", limits_.maxStorageBufferRange));
    }
    return range;
  }

  Result<VkBufferView> texel_view(const Slot& slot, const Image& image) {
    const Mirror& mirror = mirrors_.holding(texels_of(image));
    const uint64_t offset = mirror.offset_of(image.levels[0].data);
    LW_TRY(check_offset(offset, limits_.minTexelBufferOffsetAlignment));
    const bool is_storage = slot.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    return hold(LW_TRY(create_texel_view(context_, image, is_storage, mirror.copy.buffer.get(), offset)));
  }

  Result<VkImageView> image_view(const Slot& slot, const Image& image) {
    const ImageKey key = LW_TRY(ImageKey::of(image, *slot.image_type));
    Mirror& mirror = mirrors_.holding(texels_of(image));
    DeviceImage& copy = mirror.images[key];
    if (!copy.image) copy = LW_TRY(create_image(context_, key, image));
    ImageUse& use = images_[&copy];
    use = {&mirror, regions_of(key, image, mirror.host.data()), use.is_written || slot.is_written};
    return hold(LW_TRY(create_view(context_, key, copy.image.get(), image.swizzles)));
  }

  template <typename Object>
  Object* hold(const std::shared_ptr<Object>& object) {
    held_.push_back(object);
    return object.get();
  }

  void record(VkCommandBuffer commands, const std::array<uint32_t, 3>& groups) {
    for (const auto& [copy, use] : images_) {
      if (std::exchange(copy->edition, use.mirror->edition) == use.mirror->edition) continue;
      vk_.CmdCopyBufferToImage(commands, use.mirror->copy.buffer.get(), copy->image.get(), VK_IMAGE_LAYOUT_GENERAL,
                               use.regions.size(), use.regions.data());
    }
    context_.barrier(commands);
    const VkPipelineLayout layout = pipeline_.layout.get();
    vk_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.handle.get());
    if (!pipeline_.sets.empty()) {
      vk_.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, pipeline_.sets.size(),
                                pipeline_.sets.data(), 0, nullptr);
    }
    if (!pushed_.empty())
      vk_.CmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, pushed_.size(), pushed_.data());
    context_.record_timed(commands,
                          [&](VkCommandBuffer timed) { vk_.CmdDispatch(timed, groups[0], groups[1], groups[2]); });
    for (const auto& [copy, use] : images_) {
      if (!use.is_written) continue;
      context_.barrier(commands);
      vk_.CmdCopyImageToBuffer(commands, copy->image.get(), VK_IMAGE_LAYOUT_GENERAL, use.mirror->copy.buffer.get(), 1,
                               use.regions.data());
    }
  }

  Context& context_;
  const Instance& vk_;
  const VkPhysicalDeviceLimits& limits_;
  Mirrors& mirrors_;
  const Program& program_;
  const Pipeline& pipeline_;
  std::map<DeviceImage*, ImageUse> images_;
  std::vector<Buffer> written_;
  std::vector<std::byte> pushed_;
  std::vector<std::shared_ptr<void>> held_;  // views and samplers
};

}  // namespace

Result<> launch(Context& context, Mirrors& mirrors, const Program& program, const Pipeline& pipeline,
                const Bindings& bindings, const Dispatch& dispatch) {
  Launch work(context, mirrors, program, pipeline);
  LW_TRY(work.bind(bindings));
  return work.run(dispatch);
}

}  // namespace lanewise::vulkan
