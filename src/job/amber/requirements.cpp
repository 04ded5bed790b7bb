// Each of Vulkan's names is tied to what it lets a module declare, so a job is offered only what the devices run.
#include "job/amber/requirements.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "runtime/features.h"

namespace lanewise::job {
namespace {

struct Offer {
  std::string_view name;
  std::string_view needs = {};  // a capability or extension of SPIR-V; empty if it brings none
};

constexpr Offer offered_features[] = {
    {"robustBufferAccess"},
    {"depthBiasClamp"},
    {"depthBounds"},
    {"depthClamp"},
    {"dualSrcBlend"},
    {"fillModeNonSolid"},
    {"fragmentStoresAndAtomics"},
    {"fullDrawIndexUint32"},
    {"independentBlend"},
    {"largePoints"},
    {"sampleRateShading"},
    {"shaderClipDistance"},
    {"shaderCullDistance"},
    {"vertexPipelineStoresAndAtomics"},
    {"IndexTypeUint8Features.indexTypeUint8"},
    {"SubgroupSupportedStages.fragment"},
    {"SubgroupSupportedStages.vertex"},
    {"imageCubeArray", "SampledCubeArray"},
    {"shaderFloat64", "Float64"},
    {"shaderInt16", "Int16"},
    {"shaderInt64", "Int64"},
    {"shaderImageGatherExtended", "ImageGatherExtended"},
    {"shaderResourceMinLod", "MinLod"},
    {"shaderStorageImageExtendedFormats", "StorageImageExtendedFormats"},
    {"shaderStorageImageReadWithoutFormat", "StorageImageReadWithoutFormat"},
    {"shaderStorageImageWriteWithoutFormat", "StorageImageWriteWithoutFormat"},
    {"shaderSampledImageArrayDynamicIndexing", "SampledImageArrayDynamicIndexing"},
    {"shaderStorageBufferArrayDynamicIndexing", "StorageBufferArrayDynamicIndexing"},
    {"shaderStorageImageArrayDynamicIndexing", "StorageImageArrayDynamicIndexing"},
    {"shaderUniformBufferArrayDynamicIndexing", "UniformBufferArrayDynamicIndexing"},
    {"BufferDeviceAddressFeatures.bufferDeviceAddress", "PhysicalStorageBufferAddresses"},
    {"Float16Int8Features.shaderFloat16", "Float16"},
    {"Float16Int8Features.shaderInt8", "Int8"},
    {"ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes", "GroupNonUniform"},
    {"Storage16BitFeatures.storageBuffer16BitAccess", "StorageBuffer16BitAccess"},
    {"Storage16BitFeatures.storagePushConstant16", "StoragePushConstant16"},
    {"Storage16BitFeatures.uniformAndStorageBuffer16BitAccess", "UniformAndStorageBuffer16BitAccess"},
    {"Storage8BitFeatures.storageBuffer8BitAccess", "StorageBuffer8BitAccess"},
    {"Storage8BitFeatures.storagePushConstant8", "StoragePushConstant8"},
    {"Storage8BitFeatures.uniformAndStorageBuffer8BitAccess", "UniformAndStorageBuffer8BitAccess"},
    {"SubgroupSizeControl.computeFullSubgroups"},
    {"SubgroupSizeControl.subgroupSizeControl"},
    {"SubgroupSupportedOperations.arithmetic", "GroupNonUniformArithmetic"},
    {"SubgroupSupportedOperations.ballot", "GroupNonUniformBallot"},
    {"SubgroupSupportedOperations.basic", "GroupNonUniform"},
    {"SubgroupSupportedOperations.clustered", "GroupNonUniformClustered"},
    {"SubgroupSupportedOperations.quad", "GroupNonUniformQuad"},
    {"SubgroupSupportedOperations.shuffle", "GroupNonUniformShuffle"},
    {"SubgroupSupportedOperations.shuffleRelative", "GroupNonUniformShuffleRelative"},
    {"SubgroupSupportedOperations.vote", "GroupNonUniformVote"},
    {"SubgroupSupportedStages.compute", "GroupNonUniform"},
    {"VariablePointerFeatures.variablePointers", "VariablePointers"},
    {"VariablePointerFeatures.variablePointersStorageBuffer", "VariablePointersStorageBuffer"},
    {"VulkanMemoryModelFeatures.vulkanMemoryModel", "VulkanMemoryModel"},
    {"VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope", "VulkanMemoryModelDeviceScope"},
    {"ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory"},
};

constexpr Offer offered_extensions[] = {
    {"VK_AMD_gcn_shader", "SPV_AMD_gcn_shader"},
    {"VK_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float"},
    {"VK_AMD_gpu_shader_int16", "SPV_AMD_gpu_shader_int16"},
    {"VK_AMD_shader_ballot", "SPV_AMD_shader_ballot"},
    {"VK_AMD_shader_explicit_vertex_parameter"},
    {"VK_AMD_shader_trinary_minmax", "SPV_AMD_shader_trinary_minmax"},
    {"VK_EXT_buffer_device_address", "SPV_EXT_physical_storage_buffer"},
    {"VK_EXT_descriptor_indexing", "SPV_EXT_descriptor_indexing"},
    {"VK_EXT_image_robustness"},
    {"VK_EXT_index_type_uint8"},
    {"VK_EXT_primitive_topology_list_restart"},
    {"VK_EXT_robustness2"},
    {"VK_EXT_shader_demote_to_helper_invocation"},
    {"VK_KHR_fragment_shader_barycentric"},
    {"VK_KHR_shader_draw_parameters"},
    {"VK_EXT_scalar_block_layout"},
    {"VK_EXT_shader_atomic_float", "SPV_EXT_shader_atomic_float_add"},
    {"VK_EXT_shader_atomic_float2", "SPV_EXT_shader_atomic_float_min_max"},
    {"VK_EXT_shader_image_atomic_int64", "SPV_EXT_shader_image_int64"},
    {"VK_EXT_shader_replicated_composites", "SPV_EXT_replicated_composites"},
    {"VK_EXT_shader_subgroup_ballot", "SPV_KHR_shader_ballot"},
    {"VK_EXT_shader_subgroup_vote", "SPV_KHR_subgroup_vote"},
    {"VK_EXT_subgroup_size_control"},
    {"VK_GOOGLE_decorate_string", "SPV_GOOGLE_decorate_string"},
    {"VK_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_hlsl_functionality1"},
    {"VK_GOOGLE_user_type", "SPV_GOOGLE_user_type"},
    {"VK_KHR_16bit_storage", "SPV_KHR_16bit_storage"},
    {"VK_KHR_8bit_storage", "SPV_KHR_8bit_storage"},
    {"VK_KHR_buffer_device_address", "SPV_KHR_physical_storage_buffer"},
    {"VK_KHR_device_group", "SPV_KHR_device_group"},
    {"VK_KHR_format_feature_flags2", "StorageImageReadWithoutFormat"},
    {"VK_KHR_get_physical_device_properties2"},
    {"VK_KHR_maintenance4"},
    {"VK_KHR_relaxed_block_layout"},
    {"VK_KHR_sampler_mirror_clamp_to_edge"},
    {"VK_KHR_shader_atomic_int64", "Int64Atomics"},
    {"VK_KHR_shader_clock", "SPV_KHR_shader_clock"},
    {"VK_KHR_shader_expect_assume", "SPV_KHR_expect_assume"},
    {"VK_KHR_shader_float16_int8", "Float16"},
    {"VK_KHR_shader_float_controls", "SPV_KHR_float_controls"},
    {"VK_KHR_shader_float_controls2", "SPV_KHR_float_controls2"},
    {"VK_KHR_shader_integer_dot_product", "SPV_KHR_integer_dot_product"},
    {"VK_KHR_shader_maximal_reconvergence", "SPV_KHR_maximal_reconvergence"},
    {"VK_KHR_shader_non_semantic_info", "SPV_KHR_non_semantic_info"},
    {"VK_KHR_shader_quad_control", "SPV_KHR_quad_control"},
    {"VK_KHR_shader_relaxed_extended_instruction", "SPV_KHR_relaxed_extended_instruction"},
    {"VK_KHR_shader_subgroup_extended_types", "GroupNonUniform"},
    {"VK_KHR_shader_subgroup_rotate", "SPV_KHR_subgroup_rotate"},
    {"VK_KHR_shader_subgroup_uniform_control_flow", "SPV_KHR_subgroup_uniform_control_flow"},
    {"VK_KHR_shader_terminate_invocation", "SPV_KHR_terminate_invocation"},
    {"VK_KHR_spirv_1_4"},
    {"VK_KHR_storage_buffer_storage_class", "SPV_KHR_storage_buffer_storage_class"},
    {"VK_KHR_uniform_buffer_standard_layout"},
    {"VK_KHR_variable_pointers", "SPV_KHR_variable_pointers"},
    {"VK_KHR_vulkan_memory_model", "SPV_KHR_vulkan_memory_model"},
    {"VK_KHR_workgroup_memory_explicit_layout", "SPV_KHR_workgroup_memory_explicit_layout"},
    {"VK_KHR_zero_initialize_workgroup_memory"},
};

bool devices_run(std::string_view name) {
  return std::ranges::count(supported_capabilities(), name) + std::ranges::count(supported_extensions(), name) > 0;
}

bool is_among(std::span<const Offer> offers, std::string_view name) {
  const auto offer = std::ranges::find(offers, name, &Offer::name);
  return offer != offers.end() && (offer->needs.empty() || devices_run(offer->needs));
}

// A property's name is that of a capability and a width.
bool has_property(std::string_view name) {
  for (const char* capability :
       {"DenormFlushToZero", "DenormPreserve", "RoundingModeRTE", "RoundingModeRTZ", "SignedZeroInfNanPreserve"}) {
    for (const int bits : {16, 32, 64}) {
      if (name == fmt::format("FloatControlsProperties.shader{}Float{}", capability, bits))
        return devices_run(capability);
    }
  }
  return false;
}

Result<> check_offered(const amber::Requirement& requirement) {
  const std::string& name = requirement.name;
  const auto refuse_unless = [&](bool is_offered, std::string_view kind) -> Result<> {
    if (is_offered) return {};
    return unsupported(requirement.location, "the {} '{}' is not supported", kind, name);
  };
  switch (requirement.kind) {
    case amber::Requirement::Kind::feature: return refuse_unless(is_among(offered_features, name), "feature");
    case amber::Requirement::Kind::property: return refuse_unless(has_property(name), "property");
    case amber::Requirement::Kind::device_extension:
    case amber::Requirement::Kind::instance_extension:
      return refuse_unless(is_among(offered_extensions, name), "extension");
  }
  LW_UNREACHABLE();
}

// Empty for what every device that we open has.
std::string vulkan_name(const amber::Requirement& requirement) {
  const std::string& name = requirement.name;
  if (requirement.kind == amber::Requirement::Kind::instance_extension || name.starts_with("SubgroupSupportedStages."))
    return "";
  std::string member = name.substr(name.find('.') + 1);
  if (!name.starts_with("SubgroupSupportedOperations.")) return member;
  std::string flag = "VK_SUBGROUP_FEATURE_";
  for (const unsigned char letter : member)
    flag += fmt::format("{}{:c}", std::isupper(letter) ? "_" : "", std::toupper(letter));
  return flag + "_BIT";
}

}  // namespace

Result<> require_all(const amber::Script& script, Device& device) {
  for (const amber::Requirement& requirement : script.requirements) {
    const std::string name = vulkan_name(requirement);
    if (name.empty()) continue;
    if (Result<> met = device.require(name); !met) return located(met.error(), requirement.location);
  }
  return {};
}

Result<> check_requirements(const amber::Script& script) {
  for (const amber::Requirement& requirement : script.requirements) LW_TRY(check_offered(requirement));
  return {};
}

}  // namespace lanewise::job
