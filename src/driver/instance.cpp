#include "driver/instance.h"

#include <cstdio>

#include "base/error.h"
#include "driver/device.h"

namespace lanewise::driver {
namespace {

template <typename IsWanted>
PFN_vkVoidFunction find_entry_point(const char* name, const IsWanted& is_wanted) {
  for (const EntryPoint& each :
       std::ranges::equal_range(entry_points, std::string_view(name != nullptr ? name : ""), {}, &EntryPoint::name)) {
    if (is_wanted(each)) return each.function();
  }
  return nullptr;
}

}  // namespace

SubgroupSizes PhysicalDevice::subgroup_sizes() const {
  const uint32_t size = instance.settings.subgroup_size;
  return size != 0 ? SubgroupSizes{size, size, size} : SubgroupSizes();
}

void Instance::report(const char* name, const std::string& text) {
  std::fputs(text.c_str(), stderr);
  const std::string without_newline = text.substr(0, text.size() - text.ends_with('\n'));
  tell_messengers(VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                  VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                  {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
                   .pMessageIdName = name,
                   .pMessage = without_newline.c_str()});
}

void Instance::tell_messengers(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                               const VkDebugUtilsMessengerCallbackDataEXT& message) {
  const std::lock_guard lock(mutex);
  for (const auto& [wishes] : messengers) {
    const VkDebugUtilsMessageTypeFlagsEXT wanted = wishes.messageType & types;
    if ((wishes.messageSeverity & severity) != 0 && wanted != 0)
      wishes.pfnUserCallback(severity, wanted & -wanted, &message, wishes.pUserData);
  }
}

bool has_all(std::span<const VkExtensionProperties> extensions, std::span<const char* const> names) {
  return std::ranges::all_of(names, [&](std::string_view name) {
    return std::ranges::any_of(extensions,
                               [&](const VkExtensionProperties& each) { return each.extensionName == name; });
  });
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char* name) {
  return find_entry_point(
      name, [&](const EntryPoint& each) { return instance != VK_NULL_HANDLE || each.level == Level::global; });
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* name) {
  return find_entry_point(name, [&](const EntryPoint& each) {
    return each.level == Level::device && (each.extension.empty() || from(device)->extensions.contains(each.extension));
  });
}

VkResult enumerate_instance_version(uint32_t* version) {
  *version = VK_API_VERSION_1_3;
  return VK_SUCCESS;
}

VkResult enumerate_instance_extension_properties(const char* layer, uint32_t* count,
                                                 VkExtensionProperties* extensions) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT : list_out(instance_extensions, count, extensions);
}

VkResult enumerate_instance_layer_properties(uint32_t* count, VkLayerProperties* layers) {
  return list_out({}, count, layers);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks*, VkInstance* instance) {
  if (!has_all(instance_extensions, {info->ppEnabledExtensionNames, info->enabledExtensionCount}))
    return VK_ERROR_EXTENSION_NOT_PRESENT;
  Result<exec::Settings> settings = exec::Settings::from_environment();
  if (settings) return hand_over(std::unique_ptr<Instance>(new Instance{{}, std::move(*settings)}), instance);
  std::fputs(located(settings.error(), in_file("lanewise")).to_string().c_str(), stderr);
  return VK_ERROR_INITIALIZATION_FAILED;
}

void destroy_instance(VkInstance instance, const VkAllocationCallbacks*) { delete from(instance); }

VkResult enumerate_physical_devices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  return list_out(1, count, devices,
                  [&](VkPhysicalDevice& device, size_t) { device = handle_of(&from(instance)->physical_device); });
}

VkResult enumerate_physical_device_groups(VkInstance instance, uint32_t* count,
                                          VkPhysicalDeviceGroupProperties* groups) {
  return list_out(1, count, groups, [&](VkPhysicalDeviceGroupProperties& group, size_t) {
    group = {group.sType, group.pNext, 1, {handle_of(&from(instance)->physical_device)}, VK_FALSE};
  });
}

VkResult create_debug_utils_messenger(VkInstance instance, const VkDebugUtilsMessengerCreateInfoEXT* info,
                                      const VkAllocationCallbacks*, VkDebugUtilsMessengerEXT* messenger) {
  const std::lock_guard lock(from(instance)->mutex);
  *messenger = handle_of(&from(instance)->messengers.emplace_back(Messenger{*info}));
  return VK_SUCCESS;
}

void destroy_debug_utils_messenger(VkInstance instance, VkDebugUtilsMessengerEXT messenger,
                                   const VkAllocationCallbacks*) {
  const std::lock_guard lock(from(instance)->mutex);
  from(instance)->messengers.remove_if([&](const Messenger& each) { return &each == from(messenger); });
}

void submit_debug_utils_message(VkInstance instance, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                VkDebugUtilsMessageTypeFlagsEXT types,
                                const VkDebugUtilsMessengerCallbackDataEXT* message) {
  from(instance)->tell_messengers(severity, types, *message);
}

}  // namespace lanewise::driver
