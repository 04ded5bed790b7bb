// The texel formats that the device offers, and what for.
#pragma once

#include "driver/handles.h"
#include "runtime/format.h"

namespace lanewise::driver {

// Null for one that it does not offer.
const Format* offered_format(VkFormat format);

// VK_ERROR_FORMAT_NOT_SUPPORTED for an image that cannot be made at any size.
VkResult image_limits(const VkPhysicalDeviceImageFormatInfo2& image, VkImageFormatProperties& limits);

}  // namespace lanewise::driver
