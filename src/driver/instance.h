// An instance, its one physical device, and how the driver tells its user of a failure.
#pragma once

#include <list>
#include <mutex>

#include "driver/handles.h"
#include "exec/settings.h"
#include "runtime/device.h"

namespace lanewise::driver {

struct PhysicalDevice : Dispatchable {
  SubgroupSizes subgroup_sizes() const;

  Instance& instance;
};

struct Messenger {
  VkDebugUtilsMessengerCreateInfoEXT wishes;
};

struct Instance : Dispatchable {
  // On standard error, and to the messengers of debug utils. `name` is the message's id there.
  void report(const char* name, const std::string& text);
  void tell_messengers(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                       const VkDebugUtilsMessengerCallbackDataEXT& message);

  exec::Settings settings;
  PhysicalDevice physical_device = {{}, *this};

  std::mutex mutex = {};
  std::list<Messenger> messengers = {};
};

// Whether each of those names is among the extensions.
bool has_all(std::span<const VkExtensionProperties> extensions, std::span<const char* const> names);

}  // namespace lanewise::driver
