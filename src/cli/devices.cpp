// lanewise devices: what --device can name.
#include "api/devices.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/terminal.h"

namespace lanewise::cli {

Result<Status> devices() {
  const std::vector<DeviceInfo> found = list_devices();
  size_t width = 0;
  for (const DeviceInfo& device : found) width = std::max(width, device.name.size());
  for (const DeviceInfo& device : found) print(fmt::format("{:<{}}  {}\n", device.name, width, device.description));
  return Status::success;
}

}  // namespace lanewise::cli
