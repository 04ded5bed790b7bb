#pragma once

#include <mutex>

#include "api/bound_kernel.h"
#include "api/c/errors.h"

namespace lanewise::c {

// Its kernels share it with its handle.
struct SharedDevice {
  // A Vulkan device is made again when a kernel needs more of it, so there it is one call at a time.
  std::unique_lock<std::mutex> take_turn() {
    return is_vulkan ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
  }

  std::unique_ptr<Device> device;
  uint32_t subgroup_size = 0;  // if the caller chose one
  bool is_vulkan = false;
  std::mutex mutex;
};

}  // namespace lanewise::c

struct lanewise_device {
  std::shared_ptr<lanewise::c::SharedDevice> shared;
};

struct lanewise_kernel {
  std::shared_ptr<lanewise::c::SharedDevice> device;
  lanewise::BoundKernel bound;
  lanewise::Location origin;
  lanewise_listener listener = nullptr;
  void* listeners_context = nullptr;
  std::mutex mutex = {};
};

namespace lanewise::c {

// Does the work with the kernel to itself. Errors are about its shader, unless they know better.
template <typename Work>
lanewise_error* with_kernel(lanewise_kernel* kernel, const Work& work) noexcept {
  return attempt([&]() -> Result<> {
    LW_TRY(require({{kernel, "kernel"}}));
    const std::lock_guard lock(kernel->mutex);
    const Result<> result = work(kernel->bound);
    return result ? result : located(result.error(), kernel->origin);
  });
}

}  // namespace lanewise::c
