#include "back/vulkan/pipeline.h"

#include <algorithm>

#include <lanewise/passes.h>
#include <lanewise/spirv/io.h>

#include "back/vulkan/needs.h"

namespace lanewise::vulkan {
namespace {

VkDescriptorType descriptor_type(spirv::ResourceKind kind) {
  using enum spirv::ResourceKind;
  switch (kind) {
    case storage_buffer: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case uniform_buffer: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case storage_image: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case sampled_image: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case combined_image_sampler: return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case sampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case storage_texel_buffer: return VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    case uniform_texel_buffer: return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  }
  LW_UNREACHABLE();
}

bool sees_subgroups(const Names& needs) {
  return std::ranges::any_of(needs, [](std::string_view name) {
    return name.starts_with("VK_SUBGROUP_FEATURE") || name.starts_with("VK_EXT_shader_subgroup") ||
           name == "VK_AMD_shader_ballot";
  });
}

// Only compute shaders are sure to have subgroups.
Result<> check_subgroup_stage(const Program& program, const Adapter& adapter) {
  const bool is_vertex = program.entry.stage == spv::ExecutionModel::Vertex;
  const VkShaderStageFlags stage = is_vertex ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT;
  if (program.entry.stage == spv::ExecutionModel::GLCompute || (adapter.subgroup_stages & stage) != 0 ||
      !sees_subgroups(program.needs))
    return {};
  return unsupported(program.module.origin(), "{} has no subgroup operations in {} shaders",
                     adapter.properties.deviceName, is_vertex ? "vertex" : "fragment");
}

Result<uint32_t> subgroup_size_to_fix(const Program& program, uint32_t required, uint32_t usual,
                                      const Adapter& adapter) {
  if (!sees_subgroups(program.needs)) return 0U;
  const auto [smallest, largest, natural] = adapter.subgroup_sizes;
  const uint32_t size = required != 0 ? required : usual;
  if (size < smallest || size > largest) {
    return unsupported(program.module.origin(), "{} has subgroups of {}, not of {}", adapter.properties.deviceName,
                       smallest == largest ? std::to_string(natural) : fmt::format("{} to {}", smallest, largest),
                       size);
  }
  if (program.entry.stage != spv::ExecutionModel::GLCompute) return 0U;
  if (!adapter.can_fix_subgroup_size || smallest == largest) return 0U;
  const auto [x, y, z] = program.entry.workgroup_size;
  const uint32_t subgroups = (x * y * z - 1) / size + 1;
  if (required == 0 && subgroups > adapter.most_subgroups) return 0U;
  LW_TRY(check_limit("the number of subgroups", subgroups, "maxComputeWorkgroupSubgroups", adapter.most_subgroups));
  return size;
}

Result<> check_descriptor_counts(std::span<const Slot> slots, const VkPhysicalDeviceLimits& limits) {
  std::map<VkDescriptorType, uint64_t> counts;
  for (const Slot& slot : slots) {
    counts[slot.type] += slot.count;
    LW_TRY(check_limit("the number of sets", uint64_t{slot.set} + 1, "maxBoundDescriptorSets",
                       limits.maxBoundDescriptorSets));
  }
  const uint64_t combined = counts[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
  const std::tuple<const char*, uint64_t, uint32_t> kinds[] = {
      {"StorageBuffers", counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER], limits.maxPerStageDescriptorStorageBuffers},
      {"UniformBuffers", counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER], limits.maxPerStageDescriptorUniformBuffers},
      {"Samplers", counts[VK_DESCRIPTOR_TYPE_SAMPLER] + combined, limits.maxPerStageDescriptorSamplers},
      {"SampledImages",
       counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] + counts[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER] + combined,
       limits.maxPerStageDescriptorSampledImages},
      {"StorageImages", counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + counts[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER],
       limits.maxPerStageDescriptorStorageImages}};
  for (const auto& [kind, count, most] : kinds) {
    LW_TRY(check_limit("the number of descriptors", count, fmt::format("maxPerStageDescriptor{}", kind), most));
  }
  return {};
}

Result<> create_sets(const Context& context, Pipeline& pipeline) {
  const Instance& vk = context.vk;
  if (pipeline.slots.empty()) return {};
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> by_set(pipeline.slots.back().set + 1);
  std::vector<VkDescriptorPoolSize> sizes;
  for (const Slot& slot : pipeline.slots) {
    by_set[slot.set].push_back({slot.binding, slot.type, slot.count, VK_SHADER_STAGE_ALL});
    sizes.push_back({slot.type, slot.count});
  }
  pipeline.pool = LW_TRY(context.create(vk.CreateDescriptorPool, vk.DestroyDescriptorPool,
                                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = static_cast<uint32_t>(by_set.size()),
                                         .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                         .pPoolSizes = sizes.data()},
                                        "descriptors"));
  for (const std::vector<VkDescriptorSetLayoutBinding>& bindings : by_set) {
    pipeline.set_layouts.push_back(LW_TRY(context.create(vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout,
                                                         {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                          .bindingCount = static_cast<uint32_t>(bindings.size()),
                                                          .pBindings = bindings.data()},
                                                         "descriptors")));
    const VkDescriptorSetLayout layout = pipeline.set_layouts.back().get();
    const VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                             pipeline.pool.get(), 1, &layout};
    LW_TRY(check(vk.AllocateDescriptorSets(context.device, &one, &pipeline.sets.emplace_back()), "making descriptors"));
  }
  return {};
}

}  // namespace

Result<VkPipelineShaderStageCreateInfo> ShaderStage::create(const Context& context, const Program& program) {
  module = LW_TRY(context.create(context.vk.CreateShaderModule, context.vk.DestroyShaderModule,
                                 {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                  .codeSize = std::span(program.words).size_bytes(),
                                  .pCode = program.words.data()},
                                 "a shader"));
  constants = {static_cast<uint32_t>(program.constants.size()), program.constants.data(),
               std::span(program.constant_values).size_bytes(), program.constant_values.data()};
  const uint32_t size = program.subgroup_size;
  subgroup_size = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, size};
  const bool is_full =
      size != 0 && program.entry.workgroup_size[0] % size == 0 && context.adapter.offers("computeFullSubgroups");
  const spv::ExecutionModel model = program.entry.stage;
  return VkPipelineShaderStageCreateInfo{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .pNext = size != 0 ? &subgroup_size : nullptr,
      .flags = is_full ? VkFlags{VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT} : 0,
      .stage = model == spv::ExecutionModel::Vertex     ? VK_SHADER_STAGE_VERTEX_BIT
               : model == spv::ExecutionModel::Fragment ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                        : VK_SHADER_STAGE_COMPUTE_BIT,
      .module = module.get(),
      .pName = program.entry.name.c_str(),
      .pSpecializationInfo = &constants};
}

Result<Program> Program::prepare(const spirv::Module& module, const KernelOptions& options,
                                 uint32_t usual_subgroup_size, const Adapter& adapter) {
  Program program = {.module = module.clone()};
  const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(module, options.entry));
  for (const spirv::SpecConstant& constant : spirv::spec_constants(module)) {
    const auto given = options.specialization.find(constant.spec_id);
    const auto is_listed =
        std::ranges::count(program.constants, constant.spec_id, &VkSpecializationMapEntry::constantID);
    if (given == options.specialization.end() || is_listed) continue;
    const auto offset = static_cast<uint32_t>(std::span(program.constant_values).size_bytes());
    program.constants.push_back({constant.spec_id, offset, constant.type.bits / size_t{8}});
    program.constant_values.push_back(given->second);
  }
  spirv::Module adapted = module.clone();
  LW_TRY(adapt(adapted, entry.function, adapter));
  program.words = spirv::write_binary(adapted);
  LW_TRY(passes::specialize(program.module, options.specialization, entry.function));
  program.entry = LW_TRY(spirv::find_entry_point(program.module, options.entry));
  program.needs = LW_TRY(needs_of(adapted, program.entry, adapter));
  LW_TRY(check_subgroup_stage(program, adapter));
  if (Result<> fits = check_sizes(program.module, program.entry, adapter); !fits)
    return located(fits.error(), module.origin());
  program.subgroup_size = LW_TRY(subgroup_size_to_fix(program, options.subgroup_size, usual_subgroup_size, adapter));
  program.samplers = LW_TRY(sampler_uses(program.module));
  if (entry.push_constants == spirv::Id::none) return program;

  const spirv::Id block = program.module.at(program.module.at(entry.push_constants).type()).id_operand(1);
  const uint64_t bytes = spirv::Layout(program.module, block, spirv::Packing::decorated).size();
  LW_TRY(check_limit("the size of the push constants", bytes, "maxPushConstantsSize",
                     adapter.properties.limits.maxPushConstantsSize));
  program.push_constant_bytes = (bytes + 3) / 4 * 4;
  return program;
}

std::vector<Slot> slots_of(std::span<const Program> stages, const Bindings& bindings) {
  std::map<std::pair<uint32_t, uint32_t>, Slot> by_place;
  for (const Program& program : stages) {
    for (const spirv::Resource& resource : program.entry.resources) {
      const VkDescriptorType type = descriptor_type(resource.kind);
      Slot& slot = by_place.try_emplace({resource.set, resource.binding}, Slot{resource.set, resource.binding, type})
                       .first->second;
      // A texture and a sampler at one binding take a half each.
      if (slot.type != type && std::max(slot.type, type) <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE)
        slot.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
      slot.count = std::max<size_t>(slot.count,
                                    resource.count > 0 ? resource.count : bindings.at(slot.set, slot.binding).size());
      slot.is_written |= resource.writable;
      const auto use = program.samplers.find(resource.variable);
      if (use != program.samplers.end()) slot.sampler = use->second;
      if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && !slot.sampler) slot.sampler.emplace();
      const spirv::Instruction& declared = program.module.at(resource.type);
      if (declared.opcode() == spv::Op::OpTypeImage) slot.image_type = &declared;
      if (declared.opcode() == spv::Op::OpTypeSampledImage)
        slot.image_type = &program.module.at(declared.id_operand(0));
    }
  }
  std::vector<Slot> slots;
  for (const auto& [place, slot] : by_place) slots.push_back(slot);
  return slots;
}

Result<Pipeline> Pipeline::lay_out(const Context& context, std::span<const Program> stages, std::vector<Slot> slots) {
  LW_TRY(check_descriptor_counts(slots, context.adapter.properties.limits));
  Pipeline pipeline = {.slots = std::move(slots)};
  if (stages[0].entry.stage != spv::ExecutionModel::GLCompute) pipeline.kind = VK_PIPELINE_BIND_POINT_GRAPHICS;
  for (const Program& each : stages)
    pipeline.push_constant_bytes = std::max(pipeline.push_constant_bytes, each.push_constant_bytes);
  LW_TRY(create_sets(context, pipeline));
  std::vector<VkDescriptorSetLayout> layouts;
  for (const Owned<VkDescriptorSetLayout>& each : pipeline.set_layouts) layouts.push_back(each.get());
  const VkPushConstantRange pushed = {VK_SHADER_STAGE_ALL, 0, pipeline.push_constant_bytes};
  pipeline.layout = LW_TRY(context.create(context.vk.CreatePipelineLayout, context.vk.DestroyPipelineLayout,
                                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = static_cast<uint32_t>(layouts.size()),
                                           .pSetLayouts = layouts.data(),
                                           .pushConstantRangeCount = pushed.size > 0,
                                           .pPushConstantRanges = &pushed},
                                          "a pipeline layout"));
  return pipeline;
}

Result<Pipeline> Pipeline::create(const Context& context, const Program& program, std::vector<Slot> slots) {
  Pipeline pipeline = LW_TRY(lay_out(context, {&program, 1}, std::move(slots)));
  ShaderStage stage;
  const VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = LW_TRY(stage.create(context, program)),
                                            .layout = pipeline.layout.get()};
  VkPipeline made = VK_NULL_HANDLE;
  LW_TRY(check(context.vk.CreateComputePipelines(context.device, VK_NULL_HANDLE, 1, &info, nullptr, &made),
               "compiling the shader"));
  pipeline.handle = context.own(made, context.vk.DestroyPipeline);
  return pipeline;
}

}  // namespace lanewise::vulkan
