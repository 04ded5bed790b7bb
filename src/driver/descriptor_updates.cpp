// Writing descriptors. A plain write is a template of one entry.
#include <cstring>

#include "driver/descriptors.h"

namespace lanewise::driver {
namespace {

// A template's data need not be aligned.
template <typename T>
T read_as(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// A null handle is not valid without a feature that is not offered, but clients give one, and it reads as empty.
void read_descriptor(const SetLayout::Binding& binding, const std::byte* given, HeldDescriptor& held) {
  if (binding.type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
      binding.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
    const BufferView* view = from(read_as<VkBufferView>(given));
    held.image = view != nullptr ? view->image : nullptr;
  } else if (binding.type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
    const auto info = read_as<VkDescriptorImageInfo>(given);
    if (binding.type != VK_DESCRIPTOR_TYPE_SAMPLER)
      held.image = info.imageView != VK_NULL_HANDLE ? from(info.imageView)->image : nullptr;
    if (binding.type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && binding.fixed_samplers.empty())
      held.sampler = info.sampler != VK_NULL_HANDLE ? from(info.sampler)->sampler : nullptr;
  } else if (binding.type != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
    const auto info = read_as<VkDescriptorBufferInfo>(given);
    held = info.buffer != VK_NULL_HANDLE
               ? HeldDescriptor{from(info.buffer)->range(info.offset, info.range), from(info.buffer)->bytes}
               : HeldDescriptor();
  }
}

void apply_entry(const VkDescriptorUpdateTemplateEntry& entry, const void* data, DescriptorSet& set) {
  const std::byte* first = static_cast<const std::byte*>(data) + entry.offset;
  DescriptorSet::Place place = {entry.dstBinding, entry.dstArrayElement};
  const std::lock_guard lock(set.mutex);
  for (size_t index = 0; index < entry.descriptorCount; ++index, ++place.element) {
    const SetLayout::Binding* binding = set.settle(place);
    if (binding == nullptr) return;
    if (binding->is_inline()) {
      set.inline_bytes[binding->first + place.element] = first[index];
    } else {
      read_descriptor(*binding, first + index * entry.stride, set.descriptors[binding->first + place.element]);
    }
  }
}

void apply_copy(const VkCopyDescriptorSet& copy) {
  const DescriptorSet& source = *from(copy.srcSet);
  DescriptorSet& target = *from(copy.dstSet);
  DescriptorSet::Place from_place = {copy.srcBinding, copy.srcArrayElement};
  DescriptorSet::Place to_place = {copy.dstBinding, copy.dstArrayElement};
  const std::lock_guard lock(target.mutex);
  for (size_t index = 0; index < copy.descriptorCount; ++index, ++from_place.element, ++to_place.element) {
    const SetLayout::Binding* read = source.settle(from_place);
    const SetLayout::Binding* written = target.settle(to_place);
    if (read == nullptr || written == nullptr || read->is_inline() != written->is_inline()) return;
    if (written->is_inline()) {
      target.inline_bytes[written->first + to_place.element] = source.inline_bytes[read->first + from_place.element];
      continue;
    }
    HeldDescriptor& held = target.descriptors[written->first + to_place.element] =
        source.descriptors[read->first + from_place.element];
    if (!written->fixed_samplers.empty()) held.sampler = written->fixed_samplers[to_place.element];
  }
}

}  // namespace

void apply_write(const VkWriteDescriptorSet& write, DescriptorSet& set) {
  const auto apply = [&](const void* data, size_t stride) {
    if (data != nullptr)
      apply_entry({write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType, 0, stride},
                  data, set);
  };
  switch (write.descriptorType) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
      return apply(chained<const VkWriteDescriptorSetInlineUniformBlock>(
                       write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK)
                       ->pData,
                   1);
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return apply(write.pTexelBufferView, sizeof(VkBufferView));
    default:
      if (write.descriptorType <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
        return apply(write.pImageInfo, sizeof(VkDescriptorImageInfo));
      return apply(write.pBufferInfo, sizeof(VkDescriptorBufferInfo));
  }
}

void apply_template(const UpdateTemplate& update, const void* data, DescriptorSet& set) {
  for (const VkDescriptorUpdateTemplateEntry& entry : update.entries) apply_entry(entry, data, set);
}

void update_descriptor_sets(VkDevice, uint32_t write_count, const VkWriteDescriptorSet* writes, uint32_t copy_count,
                            const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count)) apply_write(write, *from(write.dstSet));
  std::ranges::for_each(std::span(copies, copy_count), apply_copy);
}

VkResult create_descriptor_update_template(VkDevice, const VkDescriptorUpdateTemplateCreateInfo* info,
                                           const VkAllocationCallbacks*, VkDescriptorUpdateTemplate* update) {
  const std::span entries(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  return hand_over(std::make_unique<UpdateTemplate>(UpdateTemplate{{entries.begin(), entries.end()}}), update);
}

void update_descriptor_set_with_template(VkDevice, VkDescriptorSet set, VkDescriptorUpdateTemplate update,
                                         const void* data) {
  apply_template(*from(update), data, *from(set));
}

}  // namespace lanewise::driver
