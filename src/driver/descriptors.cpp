#include "driver/descriptors.h"

#include "driver/properties.h"

namespace lanewise::driver {
namespace {

SetLayout read_layout(const VkDescriptorSetLayoutCreateInfo& info) {
  const auto* flags = chained<const VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  SetLayout layout;
  for (uint32_t index = 0; index < info.bindingCount; ++index) {
    const VkDescriptorSetLayoutBinding& given = info.pBindings[index];
    SetLayout::Binding& binding = layout.bindings[given.binding] = {given.descriptorType, given.descriptorCount};
    binding.has_variable_count =
        flags != nullptr && index < flags->bindingCount &&
        (flags->pBindingFlags[index] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) != 0;
    // For any other type, the pointer may be anything.
    const bool has_samplers =
        given.descriptorType <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && given.pImmutableSamplers != nullptr;
    for (uint32_t element = 0; has_samplers && element < binding.count; ++element)
      binding.fixed_samplers.push_back(from(given.pImmutableSamplers[element])->sampler);
  }
  uint32_t descriptors = 0;
  uint32_t bytes = 0;
  for (auto& [number, binding] : layout.bindings) {
    uint32_t& so_far = binding.is_inline() ? bytes : descriptors;
    binding.first = std::exchange(so_far, so_far + binding.count);
    if (binding.is_dynamic())
      binding.first_offset = std::exchange(layout.dynamic_offsets, layout.dynamic_offsets + binding.count);
  }
  return layout;
}

}  // namespace

DescriptorSet::DescriptorSet(std::shared_ptr<const SetLayout> of, uint32_t variable_count)
    : layout(std::move(of)), variable_count_(variable_count) {
  for (const auto& [number, binding] : layout->bindings) {
    const size_t end = size_t{binding.first} + count_of(binding);
    binding.is_inline() ? inline_bytes.resize(end) : descriptors.resize(end);
    for (size_t index = 0; index < std::min<size_t>(binding.fixed_samplers.size(), count_of(binding)); ++index)
      descriptors[binding.first + index].sampler = binding.fixed_samplers[index];
  }
}

const SetLayout::Binding* DescriptorSet::settle(Place& place) const {
  for (auto at = layout->bindings.lower_bound(place.binding); at != layout->bindings.end(); ++at) {
    place.binding = at->first;
    if (place.element < count_of(at->second)) return &at->second;
    place.element -= count_of(at->second);
  }
  return nullptr;
}

void DescriptorPool::reset() {
  for (const auto& [set, owner] : sets) device.private_data.forget_object(set);
  sets.clear();
}

VkResult create_descriptor_set_layout(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                      const VkAllocationCallbacks*, VkDescriptorSetLayout* layout) {
  return hand_over(
      std::make_unique<SetLayoutObject>(SetLayoutObject{std::make_shared<const SetLayout>(read_layout(*info))}),
      layout);
}

void get_descriptor_set_layout_support(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                       VkDescriptorSetLayoutSupport* support) {
  uint64_t total = 0;
  uint32_t most_variable = 0;
  for (const auto& [number, binding] : read_layout(*info).bindings) {
    total += binding.is_inline() ? 1 : binding.count;
    if (binding.has_variable_count) most_variable = most_descriptors_of_a_kind;
  }
  support->supported = total <= most_descriptors_in_a_set;
  auto* variable = chained<VkDescriptorSetVariableDescriptorCountLayoutSupport>(
      support->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
  if (variable != nullptr) variable->maxVariableDescriptorCount = most_variable;
}

VkResult create_pipeline_layout(VkDevice, const VkPipelineLayoutCreateInfo* info, const VkAllocationCallbacks*,
                                VkPipelineLayout* handle) {
  auto layout = std::make_unique<PipelineLayout>();
  for (const VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount))
    layout->sets.push_back(set != VK_NULL_HANDLE ? from(set)->layout : std::make_shared<const SetLayout>());
  return hand_over(std::move(layout), handle);
}

VkResult create_descriptor_pool(VkDevice device, const VkDescriptorPoolCreateInfo* info, const VkAllocationCallbacks*,
                                VkDescriptorPool* pool) {
  return hand_over(std::unique_ptr<DescriptorPool>(new DescriptorPool{*from(device), info->maxSets}), pool);
}

VkResult reset_descriptor_pool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags) {
  from(pool)->reset();
  return VK_SUCCESS;
}

VkResult allocate_descriptor_sets(VkDevice, const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* handles) {
  DescriptorPool& pool = *from(info->descriptorPool);
  std::fill_n(handles, info->descriptorSetCount, VK_NULL_HANDLE);
  if (pool.sets.size() + info->descriptorSetCount > pool.most_sets) return VK_ERROR_OUT_OF_POOL_MEMORY;
  const auto* counts = chained<const VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  // All or none.
  decltype(pool.sets) made;
  std::vector<VkDescriptorSet> in_order;
  for (uint32_t index = 0; index < info->descriptorSetCount; ++index) {
    auto set = std::make_unique<DescriptorSet>(
        from(info->pSetLayouts[index])->layout,
        counts != nullptr && index < counts->descriptorSetCount ? counts->pDescriptorCounts[index] : 0);
    in_order.push_back(handle_of(set.get()));
    made.emplace(from(in_order.back()), std::move(set));
  }
  pool.sets.merge(made);
  std::ranges::copy(in_order, handles);
  return VK_SUCCESS;
}

VkResult free_descriptor_sets(VkDevice device, VkDescriptorPool pool, uint32_t count, const VkDescriptorSet* sets) {
  for (const VkDescriptorSet set : std::span(sets, count)) {
    from(device)->private_data.forget_object(set);
    from(pool)->sets.erase(from(set));
  }
  return VK_SUCCESS;
}

}  // namespace lanewise::driver
