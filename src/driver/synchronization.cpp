#include "driver/synchronization.h"

#include "driver/command_buffer.h"
#include "driver/queue.h"

namespace lanewise::driver {
namespace {

// A client that spins on a fence takes a core from the work that it waits for. So after so many calls, each sleeps
// until the fence is signalled, or for about as long as the system might take the core away anyway.
constexpr uint32_t free_polls = 8;
constexpr uint64_t nanoseconds_in_a_poll = 1'000'000;

void record_event_change(VkCommandBuffer buffer, VkEvent event, bool is_set) {
  from(buffer)->record(
      [=](Execution& execution) { announce(execution.device, [&] { from(event)->is_set = is_set; }); });
}

void record_event_waits(VkCommandBuffer buffer, std::span<const VkEvent> events) {
  for (const VkEvent event : events) {
    from(buffer)->record([event](Execution& execution) {
      std::unique_lock lock(execution.device.mutex);
      wait_until(execution.device, lock, UINT64_MAX, [&] { return from(event)->is_set; });
    });
  }
}

}  // namespace

VkResult create_fence(VkDevice, const VkFenceCreateInfo* info, const VkAllocationCallbacks*, VkFence* fence) {
  return hand_over(std::make_unique<Fence>(Fence{(info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0}), fence);
}

VkResult reset_fences(VkDevice device, uint32_t count, const VkFence* fences) {
  const std::lock_guard lock(from(device)->mutex);
  for (const VkFence fence : std::span(fences, count)) *from(fence) = {};
  return VK_SUCCESS;
}

VkResult get_fence_status(VkDevice device, VkFence handle) {
  Fence& fence = *from(handle);
  std::unique_lock lock(from(device)->mutex);
  if (fence.queue != nullptr && fence.polls == 0) fence.queue->wake();
  const bool is_spinning = fence.queue != nullptr && ++fence.polls > free_polls;
  const VkResult result =
      wait_until(*from(device), lock, is_spinning ? nanoseconds_in_a_poll : 0, [&] { return fence.is_signaled; });
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence* handles, VkBool32 needs_all,
                         uint64_t nanoseconds) {
  const std::span fences(handles, count);
  const auto is_signaled = [](VkFence fence) { return from(fence)->is_signaled; };
  std::unique_lock lock(from(device)->mutex);
  for (const VkFence each : fences) {
    const Fence& fence = *from(each);
    if (fence.queue == nullptr) continue;
    const bool will_stay = nanoseconds >= endless_nanoseconds && (needs_all || count == 1);
    will_stay ? fence.queue->help(lock, fence.batches) : fence.queue->wake();
  }
  return wait_until(*from(device), lock, nanoseconds, [&] {
    return needs_all ? std::ranges::all_of(fences, is_signaled) : std::ranges::any_of(fences, is_signaled);
  });
}

VkResult create_semaphore(VkDevice, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks*,
                          VkSemaphore* semaphore) {
  const auto* type =
      chained<const VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  const bool is_timeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
  return hand_over(std::make_unique<Semaphore>(Semaphore{is_timeline, is_timeline ? type->initialValue : 0}),
                   semaphore);
}

VkResult get_semaphore_counter_value(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  const std::lock_guard lock(from(device)->mutex);
  *value = from(semaphore)->value;
  return from(device)->is_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult signal_semaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  return announce(*from(device), [&] { from(info->semaphore)->value = info->value; });
}

VkResult wait_semaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t nanoseconds) {
  std::unique_lock lock(from(device)->mutex);
  return wait_until(*from(device), lock, nanoseconds, [&] {
    uint32_t reached = 0;
    for (uint32_t index = 0; index < info->semaphoreCount; ++index)
      reached += from(info->pSemaphores[index])->value >= info->pValues[index];
    return reached >= ((info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) != 0 ? 1 : info->semaphoreCount);
  });
}

VkResult create_event(VkDevice, const VkEventCreateInfo*, const VkAllocationCallbacks*, VkEvent* event) {
  return hand_over(std::make_unique<Event>(), event);
}

VkResult get_event_status(VkDevice device, VkEvent event) {
  const std::lock_guard lock(from(device)->mutex);
  return from(device)->is_lost ? VK_ERROR_DEVICE_LOST : from(event)->is_set ? VK_EVENT_SET : VK_EVENT_RESET;
}

VkResult set_event(VkDevice device, VkEvent event) {
  return announce(*from(device), [&] { from(event)->is_set = true; });
}
VkResult reset_event(VkDevice device, VkEvent event) {
  return announce(*from(device), [&] { from(event)->is_set = false; });
}

void cmd_set_event(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags) {
  record_event_change(buffer, event, true);
}
void cmd_set_event2(VkCommandBuffer buffer, VkEvent event, const VkDependencyInfo*) {
  record_event_change(buffer, event, true);
}
void cmd_reset_event(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags) {
  record_event_change(buffer, event, false);
}
void cmd_reset_event2(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags2) {
  record_event_change(buffer, event, false);
}

void cmd_wait_events(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, VkPipelineStageFlags,
                     VkPipelineStageFlags, uint32_t, const VkMemoryBarrier*, uint32_t, const VkBufferMemoryBarrier*,
                     uint32_t, const VkImageMemoryBarrier*) {
  record_event_waits(buffer, {events, count});
}

void cmd_wait_events2(VkCommandBuffer buffer, uint32_t count, const VkEvent* events, const VkDependencyInfo*) {
  record_event_waits(buffer, {events, count});
}

}  // namespace lanewise::driver
