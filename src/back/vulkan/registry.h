// What Vulkan's registry says of features, extensions and SPIR-V. The tables are generated when Lanewise is built.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lanewise::vulkan {

// A struct of booleans. The first is VkPhysicalDeviceFeatures2.
struct FeatureGroup {
  int32_t structure_type;
  std::string_view extension;
  uint32_t core_minor;        // of the version that has it without that extension
  std::string_view features;  // in order, parted by spaces
};

struct Extension {
  std::string_view name;
  uint32_t core_minor;
  std::string_view needs;  // other extensions, parted by spaces
};

// One of the things that allow a capability or extension of SPIR-V.
struct Enabler {
  std::string_view spirv;
  std::string_view vulkan;  // a feature, an extension, a property, a subgroup operation, or such as "Vulkan 1.2"
};

struct NamedNumber {
  std::string_view name;
  int32_t number;
};

extern const std::span<const FeatureGroup> feature_groups;
extern const std::span<const Extension> known_extensions;
extern const std::span<const Enabler> enablers;
extern const std::span<const NamedNumber> format_numbers;
extern const std::span<const NamedNumber> result_numbers;
extern const std::span<const NamedNumber> subgroup_operations;

}  // namespace lanewise::vulkan
