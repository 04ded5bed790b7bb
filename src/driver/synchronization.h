// Fences, semaphores and events. Their state is under their device's mutex.
#pragma once

#include <chrono>

#include "driver/device.h"

namespace lanewise::driver {

struct Fence {
  bool is_signaled = false;
  Queue* queue = nullptr;  // that will signal it, once it has done that many batches
  uint64_t batches = 0;
  uint32_t polls = 0;  // since it was submitted
};

// A binary one is a timeline that counts its signals. Each wait is for the signal of its own number, so it cannot take
// one that is meant for a slower queue.
struct Semaphore {
  bool is_timeline = false;
  uint64_t value = 0;
  uint64_t signals_submitted = 0;
  uint64_t waits_submitted = 0;
};

struct Event {
  bool is_set = false;
};

// Longer than any client's patience, and short enough to add to a clock.
constexpr uint64_t endless_nanoseconds = uint64_t{3600} * 1'000'000'000 * 24 * 365;

// Gives VK_SUCCESS, VK_TIMEOUT or VK_ERROR_DEVICE_LOST.
template <typename IsDone>
VkResult wait_until(LogicalDevice& device, std::unique_lock<std::mutex>& lock, uint64_t nanoseconds,
                    const IsDone& is_done) {
  const auto has_ended = [&] { return device.is_lost || is_done(); };
  if (nanoseconds >= endless_nanoseconds) {
    device.changed.wait(lock, has_ended);
  } else if (nanoseconds != 0) {
    device.changed.wait_for(lock, std::chrono::nanoseconds(nanoseconds), has_ended);
  }
  return device.is_lost ? VK_ERROR_DEVICE_LOST : is_done() ? VK_SUCCESS : VK_TIMEOUT;
}

// Makes a change that something may be waiting for.
template <typename Change>
VkResult announce(LogicalDevice& device, const Change& change) {
  const std::lock_guard lock(device.mutex);
  change();
  device.changed.notify_all();
  return VK_SUCCESS;
}

}  // namespace lanewise::driver
