#include "api/devices.h"

#include "back/cpu/cpu_device.h"
#include "base/error.h"

namespace lanewise {

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  if (const auto cpu = cpu::create_device({})) devices.push_back({cpu.value()->name(), cpu.value()->description()});
  return devices;
}

Result<std::unique_ptr<Device>> open_device(std::string_view name, const DeviceOptions& options) {
  if (name.empty() || name == "cpu") return cpu::create_device(options);
  if (name == "reference" || name == "vulkan" || name.starts_with("vulkan:")) {
    return unsupported({}, "the device '{}' is not supported; use 'cpu'", name);
  }
  return error({}, "there is no device named '{}'; use 'cpu'", name);
}

}  // namespace lanewise
