#include "driver/device.h"

#include <fmt/core.h>

#include "back/cpu/cpu_device.h"
#include "back/reference/reference_device.h"
#include "base/error.h"
#include "driver/features.h"
#include "driver/pipeline.h"
#include "driver/properties.h"
#include "driver/queue.h"

namespace lanewise::driver {

void AddressableBuffers::add(const BufferObject* buffer, Buffer bytes) {
  const std::lock_guard lock(mutex_);
  buffers_[buffer] = bytes;
}

void AddressableBuffers::remove(const BufferObject* buffer) {
  const std::lock_guard lock(mutex_);
  buffers_.erase(buffer);
}

void AddressableBuffers::remove_within(Buffer memory) {
  const std::lock_guard lock(mutex_);
  std::erase_if(buffers_, [&](const auto& each) {
    return reinterpret_cast<uintptr_t>(each.second.data()) - reinterpret_cast<uintptr_t>(memory.data()) < memory.size();
  });
}

std::vector<Buffer> AddressableBuffers::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<Buffer> listed;
  listed.reserve(buffers_.size());
  for (const auto& [buffer, bytes] : buffers_) listed.push_back(bytes);
  return listed;
}

LogicalDevice::LogicalDevice(Instance& of, std::unique_ptr<Device> opened) : instance(of), runtime(std::move(opened)) {}

LogicalDevice::~LogicalDevice() = default;

void LogicalDevice::lose(const Error& cause) {
  instance.report("Lanewise-device-lost", located(cause, in_file("lanewise")).to_string());
  const std::lock_guard lock(mutex);
  is_lost = true;
  changed.notify_all();
}

void report_absent(LogicalDevice& device, const char* command) {
  device.instance.report(
      "Lanewise-unsupported",
      fmt::format("lanewise: error: {} is not supported; this driver has compute and transfer queues only\n", command));
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks*,
                       VkDevice* handle) {
  const std::span names(info->ppEnabledExtensionNames, info->enabledExtensionCount);
  if (!has_all(device_extensions, names)) return VK_ERROR_EXTENSION_NOT_PRESENT;
  if (!has_all_features(*info)) return VK_ERROR_FEATURE_NOT_PRESENT;
  Instance& instance = from(physical)->instance;
  const DeviceOptions options = {from(physical)->subgroup_sizes().usual, instance.settings.threads};
  Result<std::unique_ptr<Device>> opened =
      instance.settings.is_reference ? reference::create_device(options) : cpu::create_device(options);
  if (!opened) {
    instance.report("Lanewise-device", located(opened.error(), in_file("lanewise")).to_string());
    return VK_ERROR_INITIALIZATION_FAILED;
  }

  auto device = std::make_unique<LogicalDevice>(instance, std::move(*opened));
  device->extensions.insert(names.begin(), names.end());
  for (const VkDeviceQueueCreateInfo& wanted : std::span(info->pQueueCreateInfos, info->queueCreateInfoCount)) {
    if (wanted.queueFamilyIndex >= std::size(queue_families) ||
        wanted.queueCount > queue_families[wanted.queueFamilyIndex].queues)
      return VK_ERROR_INITIALIZATION_FAILED;
    for (uint32_t index = 0; index < wanted.queueCount; ++index)
      device->queues[{wanted.queueFamilyIndex, index}] = std::make_unique<Queue>(*device);
  }
  return hand_over(std::move(device), handle);
}

void destroy_device(VkDevice device, const VkAllocationCallbacks*) { delete from(device); }

void get_device_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue* queue) {
  const auto found = from(device)->queues.find({family, index});
  *queue = found != from(device)->queues.end() ? handle_of(found->second.get()) : VK_NULL_HANDLE;
}

void get_device_queue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  get_device_queue(device, info->flags == 0 ? info->queueFamilyIndex : UINT32_MAX, info->queueIndex, queue);
}

VkResult device_wait_idle(VkDevice device) {
  for (const auto& [place, queue] : from(device)->queues) {
    if (const VkResult result = queue_wait_idle(handle_of(queue.get())); result != VK_SUCCESS) return result;
  }
  return VK_SUCCESS;
}

void get_device_group_peer_memory_features(VkDevice, uint32_t, uint32_t, uint32_t, VkPeerMemoryFeatureFlags* features) {
  *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
              VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

VkResult set_debug_utils_object_name(VkDevice, const VkDebugUtilsObjectNameInfoEXT* info) {
  const std::string name = info->pObjectName != nullptr ? info->pObjectName : "";
  if (info->objectType == VK_OBJECT_TYPE_PIPELINE) reinterpret_cast<Pipeline*>(info->objectHandle)->rename(name);
  if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE)
    reinterpret_cast<ShaderModule*>(info->objectHandle)->name = name;
  return VK_SUCCESS;
}

}  // namespace lanewise::driver
