// The device that is a client of a Vulkan driver, and so may be a GPU.
#pragma once

#include "runtime/device.h"

namespace lanewise::vulkan {

// None without a driver.
std::vector<std::unique_ptr<Device>> all_devices();

// `wanted` is a device's number, or a part of its description in either case. Empty means the first.
Result<std::unique_ptr<Device>> create_device(std::string_view wanted, const DeviceOptions& options = {});

}  // namespace lanewise::vulkan
