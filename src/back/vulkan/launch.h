// One dispatch or draw: its memory sent, its descriptors written, and its commands run.
#pragma once

#include "back/vulkan/mirrors.h"
#include "back/vulkan/pipeline.h"
#include "back/vulkan/split_image.h"

namespace lanewise::vulkan {

class Launch {
 public:
  Launch(Context& context, Mirrors& mirrors, const Pipeline& pipeline)
      : context_(context),
        vk_(context.vk),
        limits_(context.adapter.properties.limits),
        mirrors_(mirrors),
        pipeline_(pipeline) {}
  ~Launch() { std::ignore = mirrors_.settle(nullptr); }

  // A draw also has vertices and indices to read, and targets to write.
  Result<> bind(const Bindings& bindings, std::vector<Buffer> inputs = {}, std::span<const Image* const> targets = {});
  std::span<const VkImageView> target_views() const { return target_views_; }
  // What it writes to kept memory is left on the device.
  Result<> run(const Dispatch& how, const Context::Commands& work);

 private:
  struct ImageUse {
    Mirror* mirror = nullptr;
    std::vector<VkBufferImageCopy> regions;
    bool is_written = false;
  };

  Result<Buffer> memory_of(const Image& image, HostAccess access);
  Result<> describe(const Slot& slot, uint32_t index, const Descriptor& descriptor);
  Result<VkDescriptorBufferInfo> buffer_range(const Slot& slot, Buffer memory);
  Result<VkBufferView> texel_view(const Slot& slot, const Image& image);
  Result<VkImageView> image_view(const ImageKey& key, const Image& image, bool is_written);
  Result<VkImageView> target_view(const Image& image);
  void record(VkCommandBuffer commands, const Context::Commands& work);

  template <typename Object>
  Object* hold(const std::shared_ptr<Object>& object) {
    held_.push_back(object);
    return object.get();
  }

  Context& context_;
  const Instance& vk_;
  const VkPhysicalDeviceLimits& limits_;
  Mirrors& mirrors_;
  const Pipeline& pipeline_;
  std::map<DeviceImage*, ImageUse> images_;
  std::map<const Image*, SplitImage> split_;
  const SplitImage* split_target_ = nullptr;
  std::vector<VkImageView> target_views_;
  std::vector<Buffer> written_;
  std::vector<std::byte> pushed_;
  std::vector<std::shared_ptr<void>> held_;  // views and samplers
};

}  // namespace lanewise::vulkan
