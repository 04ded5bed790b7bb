// What generate_tables.py makes of vk.xml and offer.json.
#pragma once

#include <span>
#include <string_view>

#include <vulkan_entry_points.h>

namespace lanewise::driver {

enum class Level : uint8_t { global, instance, physical_device, device };

struct EntryPoint {
  std::string_view name;
  std::string_view extension;  // of the device, that must be enabled for it
  Level level;
  PFN_vkVoidFunction (*function)();
};

struct FeatureStruct {
  int32_t type;
  std::string_view has;  // 'y' or 'n' for each of its booleans
};

struct FormatName {
  VkFormat format;
  std::string_view name;
};

// In order of name. A command that several extensions have is there for each.
extern const std::span<const EntryPoint> entry_points;
// The first is VkPhysicalDeviceFeatures2.
extern const std::span<const FeatureStruct> feature_structs;
extern const std::span<const VkExtensionProperties> instance_extensions;
extern const std::span<const VkExtensionProperties> device_extensions;
extern const std::span<const FormatName> format_names;

// It leaves a struct that it does not know as it is.
void copy_properties(const AllProperties& all, VkBaseOutStructure& out);

}  // namespace lanewise::driver
