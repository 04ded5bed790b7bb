// Vulkan's loader, opened at run time so that nothing else depends on it.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <lanewise/result.h>

namespace lanewise::vulkan {

// clang-format off
#define LANEWISE_VULKAN_CALLS(X)                                                                                       \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory)      \
  X(BindImageMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdCopyBufferToImage)              \
  X(CmdCopyImageToBuffer) X(CmdDispatch) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdResetQueryPool)                \
  X(CmdWriteTimestamp) X(CreateBuffer) X(CreateBufferView) X(CreateCommandPool) X(CreateComputePipelines)              \
  X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateDevice) X(CreateFence) X(CreateImage)                   \
  X(CreateImageView) X(CreatePipelineLayout) X(CreateQueryPool) X(CreateSampler) X(CreateShaderModule)                 \
  X(DestroyBuffer) X(DestroyBufferView) X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout)   \
  X(DestroyDevice) X(DestroyFence) X(DestroyImage) X(DestroyImageView) X(DestroyInstance) X(DestroyPipeline)           \
  X(DestroyPipelineLayout) X(DestroyQueryPool) X(DestroySampler) X(DestroyShaderModule) X(EndCommandBuffer)            \
  X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) X(FreeMemory) X(GetBufferDeviceAddress)            \
  X(GetBufferDeviceAddressKHR) X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetImageMemoryRequirements)          \
  X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceFormatProperties) X(GetPhysicalDeviceImageFormatProperties)         \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2)                  \
  X(GetPhysicalDeviceQueueFamilyProperties) X(GetQueryPoolResults) X(MapMemory) X(QueueSubmit) X(ResetFences)          \
  X(UpdateDescriptorSets) X(WaitForFences) X(CmdBeginRenderPass) X(CmdBindIndexBuffer) X(CmdBindVertexBuffers)         \
  X(CmdDraw) X(CmdDrawIndexed) X(CmdEndRenderPass) X(CreateFramebuffer) X(CreateGraphicsPipelines)                     \
  X(CreateRenderPass) X(DestroyFramebuffer) X(DestroyRenderPass)
// clang-format on

struct Instance {
  static constexpr uint32_t newest_minor = 3;

  // Without a loader or a driver, it says what to install.
  static Result<std::shared_ptr<const Instance>> open();

  Instance() = default;
  Instance(const Instance&) = delete;
  ~Instance();

  VkInstance handle = VK_NULL_HANDLE;
#define LANEWISE_CALL(name) PFN_vk##name name = nullptr;
  LANEWISE_VULKAN_CALLS(LANEWISE_CALL)
#undef LANEWISE_CALL
};

// `doing` ends the message, as in "making a buffer".
Result<> check(VkResult result, std::string_view doing);

// For a call that is made once for the count, and again for the items.
template <typename Item, typename Call>
std::vector<Item> all_of(const Call& call) {
  uint32_t count = 0;
  call(&count, nullptr);
  std::vector<Item> items(count);
  call(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace lanewise::vulkan
