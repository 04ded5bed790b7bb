// The physical device's queues, memory and extensions, and the things that it has none of.
#include "driver/properties.h"
#include "runtime/memory.h"

namespace lanewise::driver {
namespace {

VkQueueFamilyProperties family_properties(size_t index) {
  return {queue_families[index].flags, queue_families[index].queues, 64, {1, 1, 1}};
}

}  // namespace

VkResult enumerate_device_extension_properties(VkPhysicalDevice, const char* layer, uint32_t* count,
                                               VkExtensionProperties* extensions) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT : list_out(device_extensions, count, extensions);
}

VkResult enumerate_device_layer_properties(VkPhysicalDevice, uint32_t* count, VkLayerProperties* layers) {
  return list_out({}, count, layers);
}

VkResult get_physical_device_tool_properties(VkPhysicalDevice, uint32_t* count, VkPhysicalDeviceToolProperties* tools) {
  return list_out({}, count, tools);
}

void get_physical_device_queue_family_properties(VkPhysicalDevice, uint32_t* count, VkQueueFamilyProperties* families) {
  list_out(std::size(queue_families), count, families,
           [](VkQueueFamilyProperties& each, size_t index) { each = family_properties(index); });
}

void get_physical_device_queue_family_properties2(VkPhysicalDevice, uint32_t* count,
                                                  VkQueueFamilyProperties2* families) {
  list_out(std::size(queue_families), count, families,
           [](VkQueueFamilyProperties2& each, size_t index) { each.queueFamilyProperties = family_properties(index); });
}

void get_physical_device_memory_properties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* memory) {
  constexpr VkMemoryPropertyFlags all = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  *memory = {1, {{all, 0}}, 1, {{Memory::installed_bytes(), VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

void get_physical_device_memory_properties2(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* memory) {
  get_physical_device_memory_properties(device, &memory->memoryProperties);
  auto* budget = chained<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      memory->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  if (budget != nullptr)
    *budget = {budget->sType, budget->pNext, {Memory::installed_bytes()}, {Memory::bytes_in_use()}};
}

void get_physical_device_sparse_image_format_properties(VkPhysicalDevice, VkFormat, VkImageType, VkSampleCountFlagBits,
                                                        VkImageUsageFlags, VkImageTiling, uint32_t* count,
                                                        VkSparseImageFormatProperties*) {
  *count = 0;
}

void get_physical_device_sparse_image_format_properties2(VkPhysicalDevice,
                                                         const VkPhysicalDeviceSparseImageFormatInfo2*, uint32_t* count,
                                                         VkSparseImageFormatProperties2*) {
  *count = 0;
}

void get_physical_device_external_fence_properties(VkPhysicalDevice, const VkPhysicalDeviceExternalFenceInfo*,
                                                   VkExternalFenceProperties* properties) {
  *properties = {properties->sType, properties->pNext};
}

void get_physical_device_external_semaphore_properties(VkPhysicalDevice, const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                       VkExternalSemaphoreProperties* properties) {
  *properties = {properties->sType, properties->pNext};
}

}  // namespace lanewise::driver
