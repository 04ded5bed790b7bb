#include "runtime/features.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/grammar.h"

namespace lanewise {
namespace {

constexpr auto capabilities = std::to_array<std::string_view>({
    "AtomicFloat16AddEXT",
    "AtomicFloat16MinMaxEXT",
    "AtomicFloat32AddEXT",
    "AtomicFloat32MinMaxEXT",
    "AtomicFloat64AddEXT",
    "AtomicFloat64MinMaxEXT",
    "DenormFlushToZero",
    "DenormPreserve",
    "DeviceGroup",
    "DotProduct",
    "DotProductInput4x8Bit",
    "DotProductInput4x8BitPacked",
    "DotProductInputAll",
    "ExpectAssumeKHR",
    "Float16",
    "Float64",
    "FloatControls2",
    "GroupNonUniform",
    "GroupNonUniformArithmetic",
    "GroupNonUniformBallot",
    "GroupNonUniformClustered",
    "GroupNonUniformQuad",
    "GroupNonUniformRotateKHR",
    "GroupNonUniformShuffle",
    "GroupNonUniformShuffleRelative",
    "GroupNonUniformVote",
    "Groups",
    "Image1D",
    "ImageBuffer",
    "ImageCubeArray",
    "ImageGatherExtended",
    "ImageQuery",
    "Int16",
    "Int64",
    "Int64Atomics",
    "Int64ImageEXT",
    "Int8",
    "Matrix",
    "MinLod",
    "PhysicalStorageBufferAddresses",
    "QuadControlKHR",
    "ReplicatedCompositesEXT",
    "RoundingModeRTE",
    "RoundingModeRTZ",
    "RuntimeDescriptorArray",
    "Sampled1D",
    "SampledBuffer",
    "SampledCubeArray",
    "SampledImageArrayDynamicIndexing",
    "SampledImageArrayNonUniformIndexing",
    "Shader",
    "ShaderClockKHR",
    "ShaderNonUniform",
    "SignedZeroInfNanPreserve",
    "StorageBuffer16BitAccess",
    "StorageBuffer8BitAccess",
    "StorageBufferArrayDynamicIndexing",
    "StorageBufferArrayNonUniformIndexing",
    "StorageImageArrayDynamicIndexing",
    "StorageImageArrayNonUniformIndexing",
    "StorageImageExtendedFormats",
    "StorageImageReadWithoutFormat",
    "StorageImageWriteWithoutFormat",
    "StorageInputOutput16",
    "StoragePushConstant16",
    "StoragePushConstant8",
    "StorageTexelBufferArrayDynamicIndexing",
    "StorageTexelBufferArrayNonUniformIndexing",
    "SubgroupBallotKHR",
    "SubgroupVoteKHR",
    "UniformAndStorageBuffer16BitAccess",
    "UniformAndStorageBuffer8BitAccess",
    "UniformBufferArrayDynamicIndexing",
    "UniformBufferArrayNonUniformIndexing",
    "UniformDecoration",
    "UniformTexelBufferArrayDynamicIndexing",
    "UniformTexelBufferArrayNonUniformIndexing",
    "VariablePointers",
    "VariablePointersStorageBuffer",
    "VulkanMemoryModel",
    "VulkanMemoryModelDeviceScope",
    "WorkgroupMemoryExplicitLayout16BitAccessKHR",
    "WorkgroupMemoryExplicitLayout8BitAccessKHR",
    "WorkgroupMemoryExplicitLayoutKHR",
});

constexpr auto extensions = std::to_array<std::string_view>({
    "SPV_AMD_gcn_shader",
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_AMD_shader_ballot",
    "SPV_AMD_shader_trinary_minmax",
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_physical_storage_buffer",
    "SPV_EXT_replicated_composites",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_EXT_shader_image_int64",
    "SPV_GOOGLE_decorate_string",
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_device_group",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_float_controls2",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_maximal_reconvergence",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_quad_control",
    "SPV_KHR_relaxed_extended_instruction",
    "SPV_KHR_shader_ballot",
    "SPV_KHR_shader_clock",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_subgroup_uniform_control_flow",
    "SPV_KHR_subgroup_vote",
    "SPV_KHR_terminate_invocation",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_workgroup_memory_explicit_layout",
});

constexpr auto execution_modes = std::to_array<std::string_view>({
    "DenormFlushToZero",
    "DenormPreserve",
    "FPFastMathDefault",
    "LocalSize",
    "LocalSizeId",
    "MaximallyReconvergesKHR",
    "RoundingModeRTE",
    "RoundingModeRTZ",
    "SignedZeroInfNanPreserve",
    "SubgroupUniformControlFlowKHR",
});

// A value may have several names.
bool is_listed(std::span<const std::string_view> names, std::string_view kind, uint32_t value) {
  const spirv::GrammarTable& table = spirv::grammar.find_kind(kind)->enumerants;
  return std::ranges::any_of(names, [&](std::string_view name) {
    const spirv::GrammarEntry* entry = table.find(name);
    return entry != nullptr && entry->value == value;
  });
}

Result<> check_workgroup_size(const spirv::Module& module, const spirv::EntryPoint& entry) {
  const auto [x, y, z] = entry.workgroup_size;
  constexpr uint32_t limit = limits::workgroup_invocations;
  const bool is_empty = std::min({x, y, z}) == 0;
  if (!is_empty && std::max({x, y, z}) <= limit && x * y * z <= limit) return {};
  return failure(is_empty ? Failure::bad_input : Failure::unsupported, module.origin(),
                 "the workgroup size is {}x{}x{}, and a workgroup must have 1 to {} invocations", x, y, z, limit);
}

}  // namespace

std::span<const std::string_view> supported_capabilities() { return capabilities; }
std::span<const std::string_view> supported_extensions() { return extensions; }

Result<> check_features(const spirv::Module& module, const spirv::EntryPoint& entry, std::string_view device) {
  const auto refuse = [&](const Location& location, std::string_view kind, const std::string& name) {
    return unsupported(location, "the {} {} is not supported on the {} device", kind, name, device);
  };
  if (entry.stage != spv::ExecutionModel::GLCompute) {
    return refuse(module.origin(), "stage",
                  spirv::enumerant_text("ExecutionModel", static_cast<uint32_t>(entry.stage)));
  }
  for (const spirv::Instruction& capability : module.section(spirv::Section::capabilities)) {
    if (is_listed(capabilities, "Capability", capability.operand(0))) continue;
    return refuse(module.location_of(capability), "capability",
                  spirv::enumerant_text("Capability", capability.operand(0)));
  }
  for (const spirv::Instruction& extension : module.section(spirv::Section::extensions)) {
    if (std::ranges::find(extensions, extension.string_operand(0)) != extensions.end()) continue;
    return refuse(module.location_of(extension), "extension", extension.string_operand(0));
  }
  for (const spirv::Instruction& mode : module.section(spirv::Section::execution_modes)) {
    if (mode.id_operand(0) != entry.function || is_listed(execution_modes, "ExecutionMode", mode.operand(1))) continue;
    return refuse(module.location_of(mode), "execution mode", spirv::enumerant_text("ExecutionMode", mode.operand(1)));
  }
  return check_workgroup_size(module, entry);
}

Result<> check_subgroup_size(uint32_t size) {
  if (std::has_single_bit(size) && size <= limits::subgroup_invocations) return {};
  return unsupported({}, "the subgroup size is {}, but must be a power of two up to {}", size,
                     limits::subgroup_invocations);
}

}  // namespace lanewise
