#include "api/devices.h"

#include "back/cpu/cpu_device.h"
#include "back/reference/reference_device.h"
#include "back/vulkan/vulkan_device.h"
#include "base/error.h"

namespace lanewise {

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  for (const std::string_view name : {"cpu", "reference"}) {
    if (const auto device = open_device(name)) devices.push_back({(*device)->name(), (*device)->description()});
  }
  for (const auto& device : vulkan::all_devices()) devices.push_back({device->name(), device->description()});
  return devices;
}

Result<std::unique_ptr<Device>> open_device(std::string_view name, const DeviceOptions& options) {
  if (name.empty() || name == "cpu") return cpu::create_device(options);
  if (name == "reference") return reference::create_device(options);
  if (is_vulkan_device(name))
    return vulkan::create_device(name == "vulkan" ? "" : name.substr(name.find(':') + 1), options);
  return error({}, "there is no device named '{}'; use 'cpu', 'reference' or 'vulkan'", name);
}

bool is_vulkan_device(std::string_view name) { return name == "vulkan" || name.starts_with("vulkan:"); }

}  // namespace lanewise
