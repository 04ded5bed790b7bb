#include "driver/properties.h"

#include <cstring>

#include <fmt/core.h>

#include "runtime/build_id.h"

namespace lanewise::driver {
namespace {

// The devices allow far more, but clients size their tiles by it, and these should stay in a core's own cache.
constexpr uint32_t shared_memory_offered = 64 << 10;

constexpr uint32_t packed_version(uint32_t major, uint32_t minor, uint32_t patch) {
  return VK_MAKE_API_VERSION(0, major, minor, patch);
}

template <typename Byte, size_t size>
void put(Byte (&field)[size], std::string_view text) {
  std::memcpy(field, text.data(), std::min(text.size(), size - std::is_same_v<Byte, char>));
}

// Those of drawing are the least that Vulkan allows, as validation layers and clients divide by them.
VkPhysicalDeviceLimits device_limits() {
  constexpr uint32_t many = most_descriptors_of_a_kind;
  constexpr VkSampleCountFlags one_sample = VK_SAMPLE_COUNT_1_BIT;
  return {.maxImageDimension1D = largest_image_side,
          .maxImageDimension2D = largest_image_side,
          .maxImageDimension3D = largest_volume_side,
          .maxImageDimensionCube = largest_image_side,
          .maxImageArrayLayers = most_image_layers,
          .maxTexelBufferElements = 1 << 27,
          .maxUniformBufferRange = 1 << 30,
          .maxStorageBufferRange = largest_allocation,
          .maxPushConstantsSize = push_constant_room,
          .maxMemoryAllocationCount = UINT32_MAX,
          .maxSamplerAllocationCount = 1 << 20,
          .bufferImageGranularity = 1,
          .maxBoundDescriptorSets = most_descriptor_sets,
          .maxPerStageDescriptorSamplers = many,
          .maxPerStageDescriptorUniformBuffers = many,
          .maxPerStageDescriptorStorageBuffers = many,
          .maxPerStageDescriptorSampledImages = many,
          .maxPerStageDescriptorStorageImages = many,
          .maxPerStageDescriptorInputAttachments = 4,
          .maxPerStageResources = most_descriptors_in_a_set,
          .maxDescriptorSetSamplers = many,
          .maxDescriptorSetUniformBuffers = many,
          .maxDescriptorSetUniformBuffersDynamic = 256,
          .maxDescriptorSetStorageBuffers = many,
          .maxDescriptorSetStorageBuffersDynamic = 256,
          .maxDescriptorSetSampledImages = many,
          .maxDescriptorSetStorageImages = many,
          .maxDescriptorSetInputAttachments = 4,
          .maxVertexInputAttributes = 16,
          .maxVertexInputBindings = 16,
          .maxVertexInputAttributeOffset = 2047,
          .maxVertexInputBindingStride = 2048,
          .maxVertexOutputComponents = 64,
          .maxFragmentInputComponents = 64,
          .maxFragmentOutputAttachments = 4,
          .maxFragmentCombinedOutputResources = 4,
          .maxComputeSharedMemorySize = shared_memory_offered,
          .maxComputeWorkGroupCount = {INT32_MAX, 65'535, 65'535},
          .maxComputeWorkGroupInvocations = limits::workgroup_invocations,
          .maxComputeWorkGroupSize = {limits::workgroup_invocations, limits::workgroup_invocations,
                                      limits::workgroup_invocations},
          .subPixelPrecisionBits = 4,
          .subTexelPrecisionBits = 8,
          .mipmapPrecisionBits = 8,
          .maxDrawIndexedIndexValue = (1 << 24) - 1,
          .maxDrawIndirectCount = 1,
          .maxSamplerLodBias = 16,
          .maxSamplerAnisotropy = 1,
          .maxViewports = 1,
          .maxViewportDimensions = {4096, 4096},
          .viewportBoundsRange = {-8192, 8191},
          .minMemoryMapAlignment = 64,
          .minTexelBufferOffsetAlignment = 16,
          .minUniformBufferOffsetAlignment = 16,
          .minStorageBufferOffsetAlignment = 16,
          .minTexelOffset = -32,
          .maxTexelOffset = 31,
          .minTexelGatherOffset = -32,
          .maxTexelGatherOffset = 31,
          .maxFramebufferWidth = 4096,
          .maxFramebufferHeight = 4096,
          .maxFramebufferLayers = 256,
          .framebufferColorSampleCounts = one_sample,
          .framebufferDepthSampleCounts = one_sample,
          .framebufferStencilSampleCounts = one_sample,
          .framebufferNoAttachmentsSampleCounts = one_sample,
          .maxColorAttachments = 4,
          .sampledImageColorSampleCounts = one_sample,
          .sampledImageIntegerSampleCounts = one_sample,
          .sampledImageDepthSampleCounts = one_sample,
          .sampledImageStencilSampleCounts = one_sample,
          .storageImageSampleCounts = one_sample,
          .maxSampleMaskWords = 1,
          .timestampComputeAndGraphics = VK_TRUE,
          .timestampPeriod = 1,
          .discreteQueuePriorities = 2,
          .pointSizeRange = {1, 1},
          .lineWidthRange = {1, 1},
          .optimalBufferCopyOffsetAlignment = 1,
          .optimalBufferCopyRowPitchAlignment = 1,
          .nonCoherentAtomSize = 64};
}

void describe_subgroups(const SubgroupSizes& sizes, AllProperties& all) {
  // Those of VK_KHR_shader_subgroup_rotate, which older headers lack.
  constexpr VkSubgroupFeatureFlags rotations = 0x600;
  all.subgroupSize = sizes.usual;
  all.minSubgroupSize = sizes.smallest;
  all.maxSubgroupSize = sizes.largest;
  all.maxComputeWorkgroupSubgroups = limits::workgroup_invocations / sizes.smallest;
  all.requiredSubgroupSizeStages = all.supportedStages = all.subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
  all.supportedOperations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
      VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
      VK_SUBGROUP_FEATURE_CLUSTERED_BIT | rotations | (sizes.smallest >= 4 ? VK_SUBGROUP_FEATURE_QUAD_BIT : 0);
  all.subgroupSupportedOperations = all.supportedOperations;
}

void describe_floats(AllProperties& all) {
  all.denormBehaviorIndependence = all.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  for (VkBool32* mode :
       {&all.shaderSignedZeroInfNanPreserveFloat16, &all.shaderSignedZeroInfNanPreserveFloat32,
        &all.shaderSignedZeroInfNanPreserveFloat64, &all.shaderDenormPreserveFloat16, &all.shaderDenormPreserveFloat32,
        &all.shaderDenormPreserveFloat64, &all.shaderDenormFlushToZeroFloat16, &all.shaderDenormFlushToZeroFloat32,
        &all.shaderDenormFlushToZeroFloat64, &all.shaderRoundingModeRTEFloat16, &all.shaderRoundingModeRTEFloat32,
        &all.shaderRoundingModeRTEFloat64, &all.shaderRoundingModeRTZFloat16, &all.shaderRoundingModeRTZFloat32,
        &all.shaderRoundingModeRTZFloat64}) {
    *mode = VK_TRUE;
  }
}

void describe_descriptors(AllProperties& all) {
  for (uint32_t* limit :
       {&all.maxPerStageDescriptorUpdateAfterBindSamplers, &all.maxPerStageDescriptorUpdateAfterBindUniformBuffers,
        &all.maxPerStageDescriptorUpdateAfterBindStorageBuffers, &all.maxPerStageDescriptorUpdateAfterBindSampledImages,
        &all.maxPerStageDescriptorUpdateAfterBindStorageImages, &all.maxDescriptorSetUpdateAfterBindSamplers,
        &all.maxDescriptorSetUpdateAfterBindUniformBuffers, &all.maxDescriptorSetUpdateAfterBindStorageBuffers,
        &all.maxDescriptorSetUpdateAfterBindSampledImages, &all.maxDescriptorSetUpdateAfterBindStorageImages}) {
    *limit = most_descriptors_of_a_kind;
  }
  for (uint32_t* limit :
       {&all.maxDescriptorSetUpdateAfterBindUniformBuffersDynamic,
        &all.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic, &all.maxPerStageDescriptorInlineUniformBlocks,
        &all.maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks, &all.maxDescriptorSetInlineUniformBlocks,
        &all.maxDescriptorSetUpdateAfterBindInlineUniformBlocks, &all.maxPushDescriptors}) {
    *limit = 256;
  }
  all.maxPerStageDescriptorUpdateAfterBindInputAttachments = all.maxDescriptorSetUpdateAfterBindInputAttachments = 4;
  all.maxPerSetDescriptors = all.maxPerStageUpdateAfterBindResources = most_descriptors_in_a_set;
  all.maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX;
  all.robustBufferAccessUpdateAfterBind = VK_TRUE;
  all.maxInlineUniformBlockSize = 1 << 16;
  all.maxInlineUniformTotalSize = 1 << 20;
  all.storageTexelBufferOffsetAlignmentBytes = all.uniformTexelBufferOffsetAlignmentBytes = 16;
  all.storageTexelBufferOffsetSingleTexelAlignment = all.uniformTexelBufferOffsetSingleTexelAlignment = VK_TRUE;
}

// The conformance version stays 0.
AllProperties all_properties(const PhysicalDevice& device) {
  AllProperties all;
  put(all.deviceUUID, "Lanewise device ");
  put(all.driverUUID, build_id());
  put(all.driverName, "Lanewise");
  put(all.driverInfo, "Lanewise " LANEWISE_VERSION ", compute only");
  all.maxMemoryAllocationSize = all.maxBufferSize = largest_allocation;
  all.minImportedHostPointerAlignment = imported_pointer_alignment;
  all.maxTimelineSemaphoreValueDifference = UINT64_MAX;
  all.maxMultiviewViewCount = 6;
  all.maxMultiviewInstanceIndex = (1 << 27) - 1;
  all.supportedDepthResolveModes = all.supportedStencilResolveModes = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
  all.framebufferIntegerColorSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  describe_subgroups(device.subgroup_sizes(), all);
  describe_floats(all);
  describe_descriptors(all);
  return all;
}

}  // namespace

VkPhysicalDeviceProperties core_properties(const PhysicalDevice& device) {
  VkPhysicalDeviceProperties core = {.apiVersion = VK_API_VERSION_1_3,
                                     .driverVersion = packed_version(LANEWISE_VERSION_PARTS),
                                     .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU,
                                     .limits = device_limits()};
  put(core.deviceName, fmt::format("Lanewise {}", device.instance.settings.is_reference ? "reference" : "cpu"));
  put(core.pipelineCacheUUID, build_id());
  return core;
}

void get_physical_device_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  *properties = core_properties(*from(device));
}

void get_physical_device_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  properties->properties = core_properties(*from(device));
  const AllProperties all = all_properties(*from(device));
  for (auto* next = static_cast<VkBaseOutStructure*>(properties->pNext); next != nullptr; next = next->pNext)
    copy_properties(all, *next);
}

}  // namespace lanewise::driver
