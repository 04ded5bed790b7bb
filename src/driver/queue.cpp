#include "driver/queue.h"

#include <utility>

#include <pthread.h>

#include "base/error.h"
#include "driver/command_buffer.h"
#include "runtime/float_mode.h"

namespace lanewise::driver {
namespace {

Batch::Point point_of(VkSemaphore semaphore, uint64_t value) { return {from(semaphore), value}; }

void number_binary_points(Batch& batch) {
  for (auto& [semaphore, value] : batch.waits) {
    if (!semaphore->is_timeline) value = ++semaphore->waits_submitted;
  }
  for (auto& [semaphore, value] : batch.signals) {
    if (!semaphore->is_timeline) value = ++semaphore->signals_submitted;
  }
}

// Waking the queue's thread takes a core from the workers for a moment, which a short batch feels. So while a client
// does each batch as soon as it has submitted it, that thread is not woken, and only looks for work this often.
constexpr auto doze_time = std::chrono::milliseconds(1);

// A batch may have to compile, and a client's thread may have a small stack, or be on a fibre's.
bool has_ample_stack() {
  constexpr uintptr_t ample_bytes = 2 << 20;
  thread_local const std::pair<void*, size_t> stack = [] {
    std::pair<void*, size_t> found = {};
    if (pthread_attr_t own; pthread_getattr_np(pthread_self(), &own) == 0) {
      pthread_attr_getstack(&own, &found.first, &found.second);
      pthread_attr_destroy(&own);
    }
    return found;
  }();
  const uintptr_t left =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(stack.first);
  return left >= ample_bytes && left <= stack.second;
}

Result<> execute_all(std::span<const CommandBuffer* const> buffers) {
  const DefaultFloatMode mode;
  try {
    for (const CommandBuffer* buffer : buffers) LW_TRY(buffer->execute());
  } catch (const std::bad_alloc&) {
    return error({}, "there is not enough memory to run a command");
  } catch (const std::exception& problem) {
    return error({}, "a command cannot be run: {}", problem.what());
  }
  return {};
}

}  // namespace

Queue::~Queue() {
  if (!thread_.joinable()) return;
  // Work that a client has left waiting must not keep it from ending.
  announce(device, [&] { is_closing_ = device.is_lost = true; });
  has_work_.notify_one();
  thread_.join();
}

VkResult Queue::submit(std::vector<Batch> batches, Fence* fence) {
  if (batches.empty()) batches.emplace_back();
  batches.back().fence = fence;
  std::unique_lock lock(device.mutex);
  if (device.is_lost) return VK_ERROR_DEVICE_LOST;
  if (!thread_.joinable()) thread_ = std::thread(&Queue::serve, this);
  pending_.insert(pending_.end(), std::move_iterator(batches.begin()), std::move_iterator(batches.end()));
  std::for_each(pending_.end() - std::ssize(batches), pending_.end(), number_binary_points);
  submitted_ += batches.size();
  if (fence != nullptr) *fence = {false, this, submitted_};
  const bool can_wait = is_dozing_ && pending_.size() == 1 && pending_.front().signals.empty();
  lock.unlock();
  if (!can_wait) wake();
  return VK_SUCCESS;
}

void Queue::run_next(std::unique_lock<std::mutex>& lock) {
  const Batch batch = std::move(pending_.front());
  pending_.pop_front();
  is_busy_ = true;
  for (const Batch::Point& wait : batch.waits)
    wait_until(device, lock, UINT64_MAX, [&] { return wait.semaphore->value >= wait.value; });
  if (!device.is_lost) {
    lock.unlock();
    if (const Result<> ran = execute_all(batch.buffers); !ran) device.lose(ran.error());
    lock.lock();
  }
  // Once the device is lost, the client may destroy anything.
  for (const Batch::Point& signal : device.is_lost ? std::span<const Batch::Point>() : batch.signals)
    signal.semaphore->value = std::max(signal.semaphore->value, signal.value);
  if (batch.fence != nullptr && !device.is_lost) *batch.fence = {true};
  ++done_;
  is_busy_ = false;
  device.changed.notify_all();
}

void Queue::serve() {
  std::unique_lock lock(device.mutex);
  while (!is_closing_) {
    if (!is_busy_ && !pending_.empty()) {
      run_next(lock);
    } else if (std::exchange(was_helped_, false)) {
      is_dozing_ = true;
      has_work_.wait_for(lock, doze_time);
      is_dozing_ = false;
    } else {
      has_work_.wait(lock);
    }
  }
}

void Queue::help(std::unique_lock<std::mutex>& lock, uint64_t batches) {
  if (!is_busy_ && has_ample_stack()) {
    was_helped_ |= done_ < batches;
    while (done_ < batches) run_next(lock);
  }
  if (!pending_.empty()) wake();
}

VkResult Queue::wait_idle() {
  std::unique_lock lock(device.mutex);
  const uint64_t batches = submitted_;
  help(lock, batches);
  return wait_until(device, lock, UINT64_MAX, [&] { return done_ >= batches; });
}

VkResult queue_wait_idle(VkQueue queue) { return from(queue)->wait_idle(); }

VkResult queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  std::vector<Batch> batches;
  for (const VkSubmitInfo& info : std::span(infos, count)) {
    const auto* values =
        chained<const VkTimelineSemaphoreSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    Batch& batch = batches.emplace_back();
    for (uint32_t index = 0; index < info.waitSemaphoreCount; ++index) {
      batch.waits.push_back(point_of(
          info.pWaitSemaphores[index],
          values != nullptr && index < values->waitSemaphoreValueCount ? values->pWaitSemaphoreValues[index] : 0));
    }
    for (const VkCommandBuffer buffer : std::span(info.pCommandBuffers, info.commandBufferCount))
      batch.buffers.push_back(from(buffer));
    for (uint32_t index = 0; index < info.signalSemaphoreCount; ++index) {
      batch.signals.push_back(point_of(
          info.pSignalSemaphores[index],
          values != nullptr && index < values->signalSemaphoreValueCount ? values->pSignalSemaphoreValues[index] : 0));
    }
  }
  return from(queue)->submit(std::move(batches), from(fence));
}

VkResult queue_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
  std::vector<Batch> batches;
  for (const VkSubmitInfo2& info : std::span(infos, count)) {
    Batch& batch = batches.emplace_back();
    for (const VkSemaphoreSubmitInfo& each : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
      batch.waits.push_back(point_of(each.semaphore, each.value));
    for (const VkCommandBufferSubmitInfo& each : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
      batch.buffers.push_back(from(each.commandBuffer));
    for (const VkSemaphoreSubmitInfo& each : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
      batch.signals.push_back(point_of(each.semaphore, each.value));
  }
  return from(queue)->submit(std::move(batches), from(fence));
}

}  // namespace lanewise::driver
