#include "driver/features.h"

namespace lanewise::driver {
namespace {

// Empty for a struct of any other kind.
std::string_view features_in(VkStructureType type) {
  const auto found = std::ranges::find(feature_structs, static_cast<int32_t>(type), &FeatureStruct::type);
  return found != feature_structs.end() ? found->has : "";
}

void write_features(std::string_view has, void* booleans) {
  for (size_t index = 0; index < has.size(); ++index) static_cast<VkBool32*>(booleans)[index] = has[index] == 'y';
}

bool includes(std::string_view has, const void* booleans) {
  for (size_t index = 0; booleans != nullptr && index < has.size(); ++index) {
    if (static_cast<const VkBool32*>(booleans)[index] != VK_FALSE && has[index] != 'y') return false;
  }
  return true;
}

}  // namespace

bool has_all_features(const VkDeviceCreateInfo& info) {
  for (auto* next = static_cast<const VkBaseInStructure*>(info.pNext); next != nullptr; next = next->pNext) {
    if (!includes(features_in(next->sType), next + 1)) return false;
  }
  return includes(feature_structs.front().has, info.pEnabledFeatures);
}

void get_physical_device_features(VkPhysicalDevice, VkPhysicalDeviceFeatures* features) {
  write_features(feature_structs.front().has, features);
}

void get_physical_device_features2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  get_physical_device_features(device, &features->features);
  for (auto* next = static_cast<VkBaseOutStructure*>(features->pNext); next != nullptr; next = next->pNext)
    write_features(features_in(next->sType), next + 1);
}

}  // namespace lanewise::driver
