// Memory and images on a Vulkan device.
#pragma once

#include <cstdint>
#include <string>

#include <vulkan/vulkan.h>

#include "device_features.h"
#include "job.h"

namespace vkbench {

// Prefers the device's own memory.
inline VkDeviceMemory allocate(VkPhysicalDevice physical, VkDevice device, const VkMemoryRequirements& needs,
                               VkMemoryPropertyFlags required) {
  VkPhysicalDeviceMemoryProperties offered;
  vkGetPhysicalDeviceMemoryProperties(physical, &offered);
  auto info = make<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
  info.allocationSize = needs.size;
  for (const VkMemoryPropertyFlags wanted : {required | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, required}) {
    for (uint32_t type = 0; type < offered.memoryTypeCount; ++type) {
      if (!(needs.memoryTypeBits >> type & 1) || (offered.memoryTypes[type].propertyFlags & wanted) != wanted) continue;
      info.memoryTypeIndex = type;
      VkDeviceMemory memory;
      if (vkAllocateMemory(device, &info, nullptr, &memory) == VK_SUCCESS) return memory;
    }
  }
  fail("no suitable memory has room for " + std::to_string(needs.size) + " bytes");
}

// A 2D image, tiled as the driver likes. It is in the general layout once it has been filled.
class Image {
 public:
  Image(VkPhysicalDevice physical, VkDevice device, VkExtent3D extent) {
    region_.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    region_.imageExtent = extent;

    auto info = make<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
    info.imageType = VK_IMAGE_TYPE_2D;
    info.format = image_format;
    info.extent = extent;
    info.mipLevels = info.arrayLayers = 1;
    info.samples = VK_SAMPLE_COUNT_1_BIT;
    info.usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VK(vkCreateImage, device, &info, nullptr, &image_);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image_, &needs);
    VK(vkBindImageMemory, device, image_, allocate(physical, device, needs, 0), 0);

    auto view = make<VkImageViewCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO);
    view.image = image_;
    view.viewType = VK_IMAGE_VIEW_TYPE_2D;
    view.format = image_format;
    view.subresourceRange = whole;
    VK(vkCreateImageView, device, &view, nullptr, &view_);
  }

  VkImageView view() const { return view_; }

  void copy_from(VkCommandBuffer commands, VkBuffer buffer) const {
    auto barrier = make<VkImageMemoryBarrier>(VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER);
    barrier.dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
    barrier.newLayout = VK_IMAGE_LAYOUT_GENERAL;
    barrier.image = image_;
    barrier.subresourceRange = whole;
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                         nullptr, 1, &barrier);
    vkCmdCopyBufferToImage(commands, buffer, image_, VK_IMAGE_LAYOUT_GENERAL, 1, &region_);
  }

  void copy_to(VkCommandBuffer commands, VkBuffer buffer) const {
    vkCmdCopyImageToBuffer(commands, image_, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &region_);
  }

 private:
  static constexpr VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

  VkImage image_{};
  VkImageView view_{};
  VkBufferImageCopy region_{};
};

}  // namespace vkbench
