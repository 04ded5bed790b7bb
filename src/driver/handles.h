// Handles are pointers to our objects. Also the two conventions that every part of Vulkan has: chains, and lists.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include <vulkan/vk_icd.h>

#include "driver/tables.h"

namespace lanewise::driver {

// The start of what a dispatchable handle points at. The loader overwrites it, so there can be no virtual functions.
struct Dispatchable {
  VK_LOADER_DATA loader_data = {ICD_LOADER_MAGIC};
};

#define LANEWISE_HANDLE(Handle, Object)                                            \
  struct Object;                                                                   \
  inline Object* from(Handle handle) { return reinterpret_cast<Object*>(handle); } \
  inline Handle handle_of(Object* object) { return reinterpret_cast<Handle>(object); }

LANEWISE_HANDLE(VkInstance, Instance)
LANEWISE_HANDLE(VkDebugUtilsMessengerEXT, Messenger)
LANEWISE_HANDLE(VkPhysicalDevice, PhysicalDevice)
LANEWISE_HANDLE(VkDevice, LogicalDevice)
LANEWISE_HANDLE(VkQueue, Queue)
LANEWISE_HANDLE(VkDeviceMemory, Allocation)
LANEWISE_HANDLE(VkBuffer, BufferObject)
LANEWISE_HANDLE(VkBufferView, BufferView)
LANEWISE_HANDLE(VkImage, ImageObject)
LANEWISE_HANDLE(VkImageView, ImageView)
LANEWISE_HANDLE(VkSampler, SamplerObject)
LANEWISE_HANDLE(VkDescriptorSetLayout, SetLayoutObject)
LANEWISE_HANDLE(VkDescriptorPool, DescriptorPool)
LANEWISE_HANDLE(VkDescriptorSet, DescriptorSet)
LANEWISE_HANDLE(VkDescriptorUpdateTemplate, UpdateTemplate)
LANEWISE_HANDLE(VkPipelineLayout, PipelineLayout)
LANEWISE_HANDLE(VkShaderModule, ShaderModule)
LANEWISE_HANDLE(VkPipelineCache, PipelineCache)
LANEWISE_HANDLE(VkPipeline, Pipeline)
LANEWISE_HANDLE(VkCommandPool, CommandPool)
LANEWISE_HANDLE(VkCommandBuffer, CommandBuffer)
LANEWISE_HANDLE(VkFence, Fence)
LANEWISE_HANDLE(VkSemaphore, Semaphore)
LANEWISE_HANDLE(VkEvent, Event)
LANEWISE_HANDLE(VkQueryPool, QueryPool)
LANEWISE_HANDLE(VkPrivateDataSlot, PrivateDataSlot)

#undef LANEWISE_HANDLE

template <typename Object, typename Handle>
VkResult hand_over(std::unique_ptr<Object> object, Handle* handle) {
  *handle = handle_of(object.release());
  return VK_SUCCESS;
}

// Null if the chain has no such struct.
template <typename Struct>
Struct* chained(const void* next, VkStructureType type) {
  auto* each = static_cast<const VkBaseInStructure*>(next);
  while (each != nullptr && each->sType != type) each = each->pNext;
  return reinterpret_cast<Struct*>(const_cast<VkBaseInStructure*>(each));
}

// Gives the count alone if there is no room at all, and otherwise what fits.
template <typename Item, typename Fill>
VkResult list_out(size_t total, uint32_t* count, Item* items, const Fill& fill) {
  *count = items == nullptr ? total : std::min<size_t>(*count, total);
  for (uint32_t index = 0; items != nullptr && index < *count; ++index) fill(items[index], index);
  return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

template <typename Item>
VkResult list_out(std::span<const Item> all, uint32_t* count, Item* items) {
  return list_out(all.size(), count, items, [&](Item& item, size_t index) { item = all[index]; });
}

}  // namespace lanewise::driver
