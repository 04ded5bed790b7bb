// The commands that bind pipelines, descriptors and push constants.
#include "driver/command_buffer.h"

namespace lanewise::driver {
namespace {

// Earlier dispatches keep the set as it was, so each push makes a new one.
template <typename Write>
void push_descriptors(CommandBuffer& buffer, const PipelineLayout& layout, uint32_t number, const Write& write) {
  const auto set = std::make_shared<DescriptorSet>(layout.sets.at(number), 0);
  std::shared_ptr<const DescriptorSet>& last = buffer.pushed_sets[number];
  for (size_t index = 0; last && last->descriptors.size() == set->descriptors.size() && index < set->descriptors.size();
       ++index) {
    const std::shared_ptr<const Sampler> fixed = set->descriptors[index].sampler;
    set->descriptors[index] = last->descriptors[index];
    if (fixed) set->descriptors[index].sampler = fixed;
  }
  write(*set);
  last = set;
  buffer.record([set, number](Execution& execution) { execution.sets[number] = {set.get()}; });
}

}  // namespace

void cmd_bind_pipeline(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipeline pipeline) {
  from(buffer)->record([pipeline](Execution& execution) { execution.pipeline = from(pipeline); });
}

void cmd_bind_descriptor_sets(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipelineLayout, uint32_t first,
                              uint32_t count, const VkDescriptorSet* sets, uint32_t offset_count,
                              const uint32_t* offsets) {
  std::span rest(offsets, offset_count);
  for (uint32_t number = first; number < std::min(first + count, most_descriptor_sets); ++number) {
    const DescriptorSet* set = from(sets[number - first]);
    const std::span own = rest.first(std::min<size_t>(set != nullptr ? set->layout->dynamic_offsets : 0, rest.size()));
    rest = rest.subspan(own.size());
    from(buffer)->record([number, set, kept = std::vector(own.begin(), own.end())](Execution& execution) {
      execution.sets[number] = {set, kept};
    });
  }
}

void cmd_push_constants(VkCommandBuffer buffer, VkPipelineLayout, VkShaderStageFlags stages, uint32_t offset,
                        uint32_t size, const void* values) {
  if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) == 0 || offset > push_constant_room || size > push_constant_room - offset)
    return;
  const auto* bytes = static_cast<const std::byte*>(values);
  from(buffer)->record([offset, kept = std::vector(bytes, bytes + size)](Execution& execution) {
    std::ranges::copy(kept, execution.push_constants.begin() + offset);
  });
}

void cmd_push_descriptor_set(VkCommandBuffer buffer, VkPipelineBindPoint, VkPipelineLayout layout, uint32_t number,
                             uint32_t count, const VkWriteDescriptorSet* writes) {
  push_descriptors(*from(buffer), *from(layout), number, [&](DescriptorSet& set) {
    for (const VkWriteDescriptorSet& write : std::span(writes, count)) apply_write(write, set);
  });
}

void cmd_push_descriptor_set_with_template(VkCommandBuffer buffer, VkDescriptorUpdateTemplate update,
                                           VkPipelineLayout layout, uint32_t number, const void* data) {
  push_descriptors(*from(buffer), *from(layout), number,
                   [&](DescriptorSet& set) { apply_template(*from(update), data, set); });
}

}  // namespace lanewise::driver
