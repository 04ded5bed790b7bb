#include "job/amber/requirements.h"

#include <algorithm>
#include <span>

#include "base/error.h"

namespace lanewise::job {
namespace {

constexpr std::string_view features[] = {
    "robustBufferAccess",
    "imageCubeArray",
    "shaderFloat64",
    "shaderInt16",
    "shaderInt64",
    "shaderImageGatherExtended",
    "shaderStorageImageExtendedFormats",
    "shaderStorageImageReadWithoutFormat",
    "shaderStorageImageWriteWithoutFormat",
    "shaderSampledImageArrayDynamicIndexing",
    "shaderStorageBufferArrayDynamicIndexing",
    "shaderStorageImageArrayDynamicIndexing",
    "shaderUniformBufferArrayDynamicIndexing",
    "BufferDeviceAddressFeatures.bufferDeviceAddress",
    "Float16Int8Features.shaderFloat16",
    "Float16Int8Features.shaderInt8",
    "ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes",
    "Storage16BitFeatures.storageBuffer16BitAccess",
    "Storage16BitFeatures.storagePushConstant16",
    "Storage16BitFeatures.uniformAndStorageBuffer16BitAccess",
    "Storage8BitFeatures.storageBuffer8BitAccess",
    "Storage8BitFeatures.storagePushConstant8",
    "Storage8BitFeatures.uniformAndStorageBuffer8BitAccess",
    "SubgroupSizeControl.computeFullSubgroups",
    "SubgroupSizeControl.subgroupSizeControl",
    "SubgroupSupportedOperations.arithmetic",
    "SubgroupSupportedOperations.ballot",
    "SubgroupSupportedOperations.basic",
    "SubgroupSupportedOperations.clustered",
    "SubgroupSupportedOperations.quad",
    "SubgroupSupportedOperations.shuffle",
    "SubgroupSupportedOperations.shuffleRelative",
    "SubgroupSupportedOperations.vote",
    "SubgroupSupportedStages.compute",
    "VariablePointerFeatures.variablePointers",
    "VariablePointerFeatures.variablePointersStorageBuffer",
    "VulkanMemoryModelFeatures.vulkanMemoryModel",
    "VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope",
    "ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory",
};

// What IEEE 754 arithmetic does by default.
constexpr std::string_view properties[] = {
    "FloatControlsProperties.shaderDenormPreserveFloat16",
    "FloatControlsProperties.shaderDenormPreserveFloat32",
    "FloatControlsProperties.shaderDenormPreserveFloat64",
    "FloatControlsProperties.shaderRoundingModeRTEFloat16",
    "FloatControlsProperties.shaderRoundingModeRTEFloat32",
    "FloatControlsProperties.shaderRoundingModeRTEFloat64",
    "FloatControlsProperties.shaderSignedZeroInfNanPreserveFloat16",
    "FloatControlsProperties.shaderSignedZeroInfNanPreserveFloat32",
    "FloatControlsProperties.shaderSignedZeroInfNanPreserveFloat64",
};

constexpr std::string_view extensions[] = {
    "VK_EXT_descriptor_indexing",
    "VK_EXT_image_robustness",
    "VK_EXT_robustness2",
    "VK_EXT_scalar_block_layout",
    "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_atomic_float2",
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_EXT_subgroup_size_control",
    "VK_KHR_16bit_storage",
    "VK_KHR_8bit_storage",
    "VK_KHR_buffer_device_address",
    "VK_KHR_get_physical_device_properties2",
    "VK_KHR_relaxed_block_layout",
    "VK_KHR_sampler_mirror_clamp_to_edge",
    "VK_KHR_shader_atomic_int64",
    "VK_KHR_shader_float16_int8",
    "VK_KHR_shader_float_controls",
    "VK_KHR_shader_integer_dot_product",
    "VK_KHR_shader_non_semantic_info",
    "VK_KHR_shader_subgroup_extended_types",
    "VK_KHR_shader_subgroup_uniform_control_flow",
    "VK_KHR_spirv_1_4",
    "VK_KHR_storage_buffer_storage_class",
    "VK_KHR_uniform_buffer_standard_layout",
    "VK_KHR_variable_pointers",
    "VK_KHR_vulkan_memory_model",
    "VK_KHR_workgroup_memory_explicit_layout",
    "VK_KHR_zero_initialize_workgroup_memory",
};

Result<> check_among(std::span<const std::string_view> offered, std::string_view kind,
                     const amber::Requirement& requirement) {
  if (std::ranges::find(offered, requirement.name) != offered.end()) return {};
  return unsupported(requirement.location, "the {} '{}' is not supported", kind, requirement.name);
}

Result<> check(const amber::Requirement& requirement) {
  switch (requirement.kind) {
    case amber::Requirement::Kind::feature: return check_among(features, "feature", requirement);
    case amber::Requirement::Kind::property: return check_among(properties, "property", requirement);
    case amber::Requirement::Kind::device_extension:
    case amber::Requirement::Kind::instance_extension: return check_among(extensions, "extension", requirement);
  }
  LW_UNREACHABLE();
}

}  // namespace

Result<> check_requirements(const amber::Script& script) {
  for (const amber::Requirement& requirement : script.requirements) LW_TRY(check(requirement));
  return {};
}

}  // namespace lanewise::job
