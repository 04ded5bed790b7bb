// Devices by the names that users know them by.
#pragma once

#include "runtime/device.h"

namespace lanewise {

struct DeviceInfo {
  std::string name;
  std::string description;
};

// Those that open on this machine, the default first.
std::vector<DeviceInfo> list_devices();

// An empty name means the default. A name that is no device's is bad input.
Result<std::unique_ptr<Device>> open_device(std::string_view name, const DeviceOptions& options = {});
bool is_vulkan_device(std::string_view name);

}  // namespace lanewise
