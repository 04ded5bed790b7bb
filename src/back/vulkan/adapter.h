// A physical device, and what it offers.
#pragma once

#include <map>
#include <set>

#include "back/vulkan/instance.h"
#include "runtime/device.h"

namespace lanewise::vulkan {

// Of features, extensions, properties, subgroup operations and versions, as an Enabler spells them.
using Names = std::set<std::string, std::less<>>;

// Feature structs, linked for a call.
class FeatureChain {
 public:
  // The booleans of one of feature_groups, which start as false.
  std::span<VkBool32> group(size_t index);
  VkPhysicalDeviceFeatures2* linked();

 private:
  std::map<size_t, std::vector<uint64_t>> structs_;
};

class Adapter {
 public:
  // Those that have Vulkan 1.1 and can compute: discrete GPUs first, and CPUs last.
  static Result<std::vector<Adapter>> all();

  bool offers(std::string_view name) const { return offers_.contains(name); }
  // With whichever of `wanted` it offers.
  Result<VkDevice> create_device(const Names& wanted) const;

  std::shared_ptr<const Instance> vk;
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties = {};
  VkPhysicalDeviceMemoryProperties memory = {};
  std::string driver;
  uint32_t minor_version = 0;  // that we use
  uint32_t queue_family = 0;
  bool can_draw = false;
  uint32_t timestamp_bits = 0;
  SubgroupSizes subgroup_sizes;
  VkShaderStageFlags subgroup_stages = 0;
  bool can_fix_subgroup_size = false;
  uint32_t most_subgroups = 0;  // in a workgroup whose subgroup size is fixed

 private:
  bool find_queue();
  void read_extensions();
  void read_features();
  void read_properties();
  void add_extension(std::string_view name, Names& enabled) const;

  Names offers_;
  Names extensions_;  // those that it lists, and so not all that its version includes
  std::map<std::string_view, std::pair<size_t, size_t>> feature_places_;  // in feature_groups
};

}  // namespace lanewise::vulkan
