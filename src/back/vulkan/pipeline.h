// A module as the driver gets it, and its pipeline.
#pragma once

#include "back/vulkan/images.h"
#include "runtime/draw.h"

namespace lanewise::vulkan {

struct Program {
  static Result<Program> prepare(const spirv::Module& module, const KernelOptions& options,
                                 uint32_t usual_subgroup_size, const Adapter& adapter);

  spirv::Module module;  // specialised
  spirv::EntryPoint entry;
  // The driver specialises these itself, as it would for any other program.
  std::vector<uint32_t> words;
  std::vector<VkSpecializationMapEntry> constants;
  std::vector<uint64_t> constant_values;
  uint32_t subgroup_size = 0;  // 0: left to the driver
  uint32_t push_constant_bytes = 0;
  std::map<spirv::Id, SamplerUse> samplers;
  Names needs;
};

// One binding, which several variables may share.
struct Slot {
  uint32_t set = 0;
  uint32_t binding = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  uint32_t count = 1;
  bool is_written = false;
  const spirv::Instruction* image_type = nullptr;
  std::optional<SamplerUse> sampler;

  bool operator==(const Slot&) const = default;
};

// An array of descriptors with no length is as long as what is bound.
std::vector<Slot> slots_of(std::span<const Program> stages, const Bindings& bindings);

// What a stage's description points to.
struct ShaderStage {
  Result<VkPipelineShaderStageCreateInfo> create(const Context& context, const Program& program);

  Owned<VkShaderModule> module;
  VkSpecializationInfo constants = {};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup_size = {};
};

struct Pipeline {
  // All but the handle.
  static Result<Pipeline> lay_out(const Context& context, std::span<const Program> stages, std::vector<Slot> slots);
  static Result<Pipeline> create(const Context& context, const Program& program, std::vector<Slot> slots);

  VkPipelineBindPoint kind = VK_PIPELINE_BIND_POINT_COMPUTE;
  uint32_t push_constant_bytes = 0;
  std::vector<Slot> slots;
  std::vector<Owned<VkDescriptorSetLayout>> set_layouts;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;
  Owned<VkDescriptorPool> pool;
  std::vector<VkDescriptorSet> sets;
};

}  // namespace lanewise::vulkan
