// Helpers for calling Vulkan, and the features to ask a device for.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <vulkan/vulkan.h>

#include "support.h"

namespace vkbench {

inline void check(VkResult result, const char* call) {
  if (result != VK_SUCCESS) fail(std::string(call) + " returned VkResult " + std::to_string(result));
}
#define VK(function, ...) check(function(__VA_ARGS__), #function)

template <class Struct>
Struct make(VkStructureType type) {
  Struct value{};
  value.sType = type;
  return value;
}

inline std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  for (const std::string& string : strings) pointers.push_back(string.c_str());
  return pointers;
}

// Every feature the device offers, less those that cost time: robust access, protection and capture.
class Features {
 public:
  Features(VkPhysicalDevice device, uint32_t version, const std::vector<std::string>& extensions) {
    if (version >= VK_API_VERSION_1_2) {
      link(v11_);
      link(v12_);
    }
    if (version >= VK_API_VERSION_1_3) link(v13_);
    if (std::count(extensions.begin(), extensions.end(), VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
      link(atomic_float_);
    vkGetPhysicalDeviceFeatures2(device, &all_);
    all_.features.robustBufferAccess = v13_.robustImageAccess = v11_.protectedMemory = VK_FALSE;
    v12_.bufferDeviceAddressCaptureReplay = v12_.bufferDeviceAddressMultiDevice = VK_FALSE;
  }
  Features(const Features&) = delete;

  const void* chain() const { return &all_; }

  // Knows the features that devices commonly lack. Amber writes some as Structure.member.
  bool lacks(const std::string& name) const {
    const std::map<std::string, VkBool32> offered = {
        {"shaderFloat64", all_.features.shaderFloat64},
        {"shaderInt64", all_.features.shaderInt64},
        {"shaderInt16", all_.features.shaderInt16},
        {"storageBuffer16BitAccess", v11_.storageBuffer16BitAccess},
        {"uniformAndStorageBuffer16BitAccess", v11_.uniformAndStorageBuffer16BitAccess},
        {"variablePointers", v11_.variablePointers},
        {"variablePointersStorageBuffer", v11_.variablePointersStorageBuffer},
        {"storageBuffer8BitAccess", v12_.storageBuffer8BitAccess},
        {"uniformAndStorageBuffer8BitAccess", v12_.uniformAndStorageBuffer8BitAccess},
        {"shaderFloat16", v12_.shaderFloat16},
        {"shaderInt8", v12_.shaderInt8},
        {"shaderBufferInt64Atomics", v12_.shaderBufferInt64Atomics},
        {"shaderSubgroupExtendedTypes", v12_.shaderSubgroupExtendedTypes},
        {"bufferDeviceAddress", v12_.bufferDeviceAddress},
    };
    const auto found = offered.find(name.substr(name.find('.') + 1));
    return found != offered.end() && !found->second;
  }

 private:
  template <class Struct>
  void link(Struct& features) {
    features.pNext = all_.pNext;
    all_.pNext = &features;
  }

  VkPhysicalDeviceFeatures2 all_ = make<decltype(all_)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  VkPhysicalDeviceVulkan11Features v11_ = make<decltype(v11_)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  VkPhysicalDeviceVulkan12Features v12_ = make<decltype(v12_)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  VkPhysicalDeviceVulkan13Features v13_ = make<decltype(v13_)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float_ =
      make<decltype(atomic_float_)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
};

}  // namespace vkbench
