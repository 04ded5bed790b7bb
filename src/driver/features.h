// The features of offer.json, in Vulkan's structs.
#pragma once

#include "driver/handles.h"

namespace lanewise::driver {

bool has_all_features(const VkDeviceCreateInfo& info);

}  // namespace lanewise::driver
