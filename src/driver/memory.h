// Device memory, which is the host's, and buffers in it.
#pragma once

#include "driver/device.h"
#include "runtime/memory.h"

namespace lanewise::driver {

struct Allocation {
  Memory owned;  // empty if it was imported
  Buffer bytes;
};

struct BufferObject {
  ~BufferObject();

  // What lies past the end is left out, and VK_WHOLE_SIZE is all the rest.
  Buffer range(VkDeviceSize offset, VkDeviceSize length) const;

  LogicalDevice& device;
  VkDeviceSize size = 0;
  bool has_address = false;
  Buffer bytes = {};
};

// A texel buffer is an image of one row. Descriptors share it, as they may outlive the view.
struct BufferView {
  std::shared_ptr<const Image> image;
};

VkExternalMemoryProperties external_memory(VkExternalMemoryHandleTypeFlags kind);
VkMemoryRequirements requirements_for(VkDeviceSize size);
void give_requirements(VkDeviceSize size, VkMemoryRequirements2& requirements);
// As much of that size as the memory has from the offset on.
Buffer bound_range(VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size);

}  // namespace lanewise::driver
