// What the physical device is, and its limits.
#pragma once

#include "base/limits.h"
#include "driver/instance.h"

namespace lanewise::driver {

constexpr uint32_t most_descriptor_sets = 32;
constexpr uint32_t push_constant_room = 256;
constexpr uint32_t most_descriptors_of_a_kind = limits::array_descriptors;
constexpr uint32_t most_descriptors_in_a_set = 1 << 20;
// Compiled code reaches this much of one buffer or image.
constexpr uint64_t largest_allocation = (uint64_t{1} << 32) - (1 << 20);
constexpr uint32_t largest_image_side = 16'384;
constexpr uint32_t largest_volume_side = 2048;
constexpr uint32_t most_image_layers = 2048;
constexpr uint32_t imported_pointer_alignment = 4096;

struct QueueFamily {
  VkQueueFlags flags;
  uint32_t queues;
};
constexpr QueueFamily queue_families[] = {{VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 4},
                                          {VK_QUEUE_TRANSFER_BIT, 1}};

VkPhysicalDeviceProperties core_properties(const PhysicalDevice& device);

}  // namespace lanewise::driver
