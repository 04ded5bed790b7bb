// lanewise devices: what --device can name.
#include "api/devices.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace lanewise::cli {

Result<Status> devices() {
  const std::vector<DeviceInfo> found = list_devices();
  if (found.empty()) LW_TRY(lanewise::open_device(""));  // to say why
  size_t width = 0;
  for (const DeviceInfo& device : found) width = std::max(width, device.name.size());
  for (const DeviceInfo& device : found) print(fmt::format("{:<{}}  {}\n", device.name, width, device.description));
  return Status::success;
}

}  // namespace lanewise::cli
