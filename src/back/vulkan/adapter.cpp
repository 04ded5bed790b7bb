#include "back/vulkan/adapter.h"

#include <algorithm>

#include "back/vulkan/registry.h"
#include "base/error.h"

namespace lanewise::vulkan {
namespace {

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(text.size(), words.back().size() + 1));
  }
  return words;
}

int preference(const Adapter& adapter) {
  const VkPhysicalDeviceType type = adapter.properties.deviceType;
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0 : type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 2 : 1;
}

template <typename Struct>
void link(VkPhysicalDeviceProperties2& chain, Struct& next, VkStructureType type) {
  next.sType = type;
  next.pNext = std::exchange(chain.pNext, &next);
}

}  // namespace

std::span<VkBool32> FeatureChain::group(size_t index) {
  const size_t count = words_of(feature_groups[index].features).size();
  std::vector<uint64_t>& storage = structs_[index];
  storage.resize((sizeof(VkBaseOutStructure) + count * sizeof(VkBool32)) / sizeof(uint64_t) + 1);
  return {reinterpret_cast<VkBool32*>(reinterpret_cast<VkBaseOutStructure*>(storage.data()) + 1), count};
}

VkPhysicalDeviceFeatures2* FeatureChain::linked() {
  group(0);
  VkBaseOutStructure* next = nullptr;
  for (auto each = structs_.rbegin(); each != structs_.rend(); ++each) {
    const auto type = static_cast<VkStructureType>(feature_groups[each->first].structure_type);
    next = new (each->second.data()) VkBaseOutStructure{type, next};
  }
  return reinterpret_cast<VkPhysicalDeviceFeatures2*>(next);
}

Result<std::vector<Adapter>> Adapter::all() {
  const std::shared_ptr<const Instance> vk = LW_TRY(Instance::open());
  const auto list = std::bind_front(vk->EnumeratePhysicalDevices, vk->handle);
  std::vector<Adapter> adapters;
  for (const VkPhysicalDevice handle : all_of<VkPhysicalDevice>(list)) {
    Adapter adapter;
    adapter.vk = vk;
    adapter.handle = handle;
    vk->GetPhysicalDeviceProperties(handle, &adapter.properties);
    vk->GetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
    adapter.minor_version = std::min(VK_API_VERSION_MINOR(adapter.properties.apiVersion), Instance::newest_minor);
    if (adapter.minor_version == 0 || !adapter.find_queue()) continue;
    adapter.read_extensions();
    adapter.read_features();
    adapter.read_properties();
    adapters.push_back(std::move(adapter));
  }
  std::ranges::stable_sort(adapters, {}, preference);
  if (adapters.empty()) return unsupported({}, "no Vulkan driver finds a device that has Vulkan 1.1");
  return adapters;
}

bool Adapter::find_queue() {
  const auto families =
      all_of<VkQueueFamilyProperties>(std::bind_front(vk->GetPhysicalDeviceQueueFamilyProperties, handle));
  const auto first_with = [&](VkQueueFlags flags) {
    return std::ranges::find_if(families, [&](const auto& each) { return (each.queueFlags & flags) == flags; });
  };
  auto found = first_with(VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT);
  can_draw = found != families.end();
  if (!can_draw) found = first_with(VK_QUEUE_COMPUTE_BIT);
  if (found == families.end()) return false;
  queue_family = found - families.begin();
  timestamp_bits = found->timestampValidBits;
  return true;
}

void Adapter::read_extensions() {
  const auto list = std::bind_front(vk->EnumerateDeviceExtensionProperties, handle, nullptr);
  for (const VkExtensionProperties& each : all_of<VkExtensionProperties>(list)) extensions_.emplace(each.extensionName);
  offers_ = extensions_;
  for (const Extension& each : known_extensions) {
    if (each.core_minor <= minor_version) offers_.emplace(each.name);
  }
  for (uint32_t minor = 0; minor <= minor_version; ++minor) offers_.insert(fmt::format("Vulkan 1.{}", minor));
}

void Adapter::read_features() {
  FeatureChain chain;
  std::map<size_t, std::span<VkBool32>> asked;
  for (size_t index = 0; index < feature_groups.size(); ++index) {
    const FeatureGroup& group = feature_groups[index];
    if (group.core_minor <= minor_version || extensions_.contains(group.extension)) asked[index] = chain.group(index);
  }
  vk->GetPhysicalDeviceFeatures2(handle, chain.linked());
  for (const auto& [index, values] : asked) {
    const std::vector<std::string_view> names = words_of(feature_groups[index].features);
    for (size_t member = 0; member < names.size(); ++member) {
      if (values[member] && offers_.emplace(names[member]).second) feature_places_[names[member]] = {index, member};
    }
  }
}

void Adapter::read_properties() {
  VkPhysicalDeviceProperties2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceSubgroupProperties subgroups = {};
  VkPhysicalDeviceSubgroupSizeControlProperties sizes = {};
  VkPhysicalDeviceDriverProperties maker = {};
  VkPhysicalDeviceFloatControlsProperties floats = {};
  link(chain, subgroups, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  if (offers("subgroupSizeControl"))
    link(chain, sizes, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
  if (offers("VK_KHR_driver_properties")) link(chain, maker, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
  if (offers("VK_KHR_shader_float_controls"))
    link(chain, floats, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
  vk->GetPhysicalDeviceProperties2(handle, &chain);

  // That driver names itself after its rasteriser, but everyone knows it as lavapipe.
  driver = fmt::format("{} {}", maker.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? "lavapipe" : maker.driverName,
                       maker.driverInfo);
  subgroup_sizes = {subgroups.subgroupSize, subgroups.subgroupSize, subgroups.subgroupSize};
  subgroup_stages = subgroups.supportedStages;
  can_fix_subgroup_size = sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
  most_subgroups = sizes.maxComputeWorkgroupSubgroups;
  if (can_fix_subgroup_size) {
    subgroup_sizes.smallest = sizes.minSubgroupSize;
    subgroup_sizes.largest = sizes.maxSubgroupSize;
  }
  for (const NamedNumber& operation : subgroup_operations) {
    if (subgroups.supportedOperations & operation.number) offers_.emplace(operation.name);
  }
  const auto add_controls = [&](std::string_view name, VkBool32 for_16, VkBool32 for_32, VkBool32 for_64) {
    for (const auto& [bits, is_offered] : {std::pair(16, for_16), {32, for_32}, {64, for_64}}) {
      if (is_offered) offers_.insert(fmt::format("{}{}", name, bits));
    }
  };
#define LANEWISE_CONTROLS(name) add_controls(#name, floats.name##16, floats.name##32, floats.name##64)
  LANEWISE_CONTROLS(shaderSignedZeroInfNanPreserveFloat);
  LANEWISE_CONTROLS(shaderDenormPreserveFloat);
  LANEWISE_CONTROLS(shaderDenormFlushToZeroFloat);
  LANEWISE_CONTROLS(shaderRoundingModeRTEFloat);
  LANEWISE_CONTROLS(shaderRoundingModeRTZFloat);
#undef LANEWISE_CONTROLS
}

void Adapter::add_extension(std::string_view name, Names& enabled) const {
  if (!extensions_.contains(name) || !enabled.emplace(name).second) return;
  const auto known = std::ranges::find(known_extensions, name, &Extension::name);
  if (known == known_extensions.end()) return;
  for (const std::string_view needed : words_of(known->needs)) add_extension(needed, enabled);
}

// The features of one extension go together, because a capability does not say which of them a shader leans on.
Result<VkDevice> Adapter::create_device(const Names& wanted) const {
  Names extensions;
  std::set<size_t> whole_groups;
  for (const std::string& name : wanted) {
    add_extension(name, extensions);
    const auto feature = feature_places_.find(name);
    if (feature == feature_places_.end() || feature->second.first == 0) continue;
    whole_groups.insert(feature->second.first);
    add_extension(feature_groups[feature->second.first].extension, extensions);
  }
  FeatureChain chain;
  for (const auto& [name, place] : feature_places_) {
    const auto [group, member] = place;
    if (wanted.contains(name) || whole_groups.contains(group) || extensions.contains(feature_groups[group].extension)) {
      chain.group(group)[member] = VK_TRUE;
    }
  }

  std::vector<const char*> names;
  for (const std::string& name : extensions) names.push_back(name.c_str());
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = queue_family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = chain.linked(),
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = static_cast<uint32_t>(names.size()),
                                   .ppEnabledExtensionNames = names.data()};
  VkDevice device = VK_NULL_HANDLE;
  LW_TRY(check(vk->CreateDevice(handle, &info, nullptr, &device), "opening the device"));
  return device;
}

}  // namespace lanewise::vulkan
