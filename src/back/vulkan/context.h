// A logical device with its one queue, and the objects made on it.
#pragma once

#include "back/vulkan/adapter.h"
#include "base/error.h"

namespace lanewise::vulkan {

// It keeps its device alive.
template <typename Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

struct DeviceBuffer {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
};

class Context {
 public:
  using Commands = std::function<void(VkCommandBuffer)>;

  static Result<std::unique_ptr<Context>> open(const Adapter& adapter, const Names& wanted);

  template <typename Handle>
  Owned<Handle> own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) const {
    return {handle, [parent = owner_, is_busy = is_busy_, destroy](Handle owned) {
              if (!*is_busy) destroy(parent.get(), owned, nullptr);
            }};
  }

  template <typename Handle, typename Info>
  Result<Owned<Handle>> create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                               void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                               const std::type_identity_t<Info>& info, std::string_view what) const {
    Handle handle = VK_NULL_HANDLE;
    LW_TRY(check(make(device, &info, nullptr, &handle), fmt::format("making {}", what)));
    return own(handle, destroy);
  }

  Result<Owned<VkDeviceMemory>> allocate(const VkMemoryRequirements& needs, bool is_for_host = false) const;
  Result<DeviceBuffer> create_buffer(uint64_t size, bool is_for_host = false) const;
  uint64_t address_of(VkBuffer buffer) const;

  // Runs the commands after all earlier ones, and waits. A GPU cannot be interrupted, so after a request to stop this
  // returns at once, and the device is given up with all that is on it.
  Result<> run(const Commands& commands, const DispatchControl* control = nullptr);
  // Orders what was recorded before against what is recorded after.
  void barrier(VkCommandBuffer commands) const;
  // Records them between timestamps, which elapsed() reads after the run. It gives nothing if the queue has none.
  void record_timed(VkCommandBuffer commands, const Commands& timed) const;
  Result<std::optional<Dispatch::Time>> elapsed() const;

  const Adapter& adapter;
  const Instance& vk;
  VkDevice device = VK_NULL_HANDLE;

 private:
  explicit Context(const Adapter& chosen) : adapter(chosen), vk(*chosen.vk) {}

  Result<> wait(const DispatchControl* control);

  std::shared_ptr<bool> is_busy_ = std::make_shared<bool>(false);  // while it is, nothing may be destroyed
  Owned<VkDevice> owner_;
  bool has_addresses_ = false;
  VkQueue queue_ = VK_NULL_HANDLE;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  Owned<VkFence> fence_;
  Owned<VkQueryPool> timestamps_;
};

}  // namespace lanewise::vulkan
