#include "driver/command_buffer.h"

#include <thread>

#include "base/error.h"

namespace lanewise::driver {

void CommandBuffer::reset() {
  commands.clear();
  pushed_sets.clear();
  status = VK_SUCCESS;
}

Result<> CommandBuffer::execute() const {
  Execution execution = {device};
  for (const Command& command : commands) LW_TRY(command(execution));
  return {};
}

CommandPool::~CommandPool() {
  for (const auto& [buffer, owner] : buffers) buffer->device.private_data.forget_object(buffer);
}

// Other drivers block in the kernel as a program winds up, and programs have come to count on that: one that exits with
// its last lines still in the hands of a logging thread would lose them. Nothing else of ours gives up the core then.
void destroy_command_pool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks*) {
  from(device)->private_data.forget_object(pool);
  delete from(pool);
  std::this_thread::sleep_for(std::chrono::microseconds(1));
}

VkResult create_command_pool(VkDevice, const VkCommandPoolCreateInfo*, const VkAllocationCallbacks*,
                             VkCommandPool* pool) {
  return hand_over(std::make_unique<CommandPool>(), pool);
}

VkResult reset_command_pool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags) {
  for (const auto& [buffer, owner] : from(pool)->buffers) buffer->reset();
  return VK_SUCCESS;
}

VkResult allocate_command_buffers(VkDevice device, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* handles) {
  std::fill_n(handles, info->commandBufferCount, VK_NULL_HANDLE);
  // All or none.
  CommandPool made;
  while (made.buffers.size() < info->commandBufferCount) {
    auto buffer = std::make_unique<CommandBuffer>(*from(device));
    CommandBuffer* const key = buffer.get();
    made.buffers.emplace(key, std::move(buffer));
  }
  from(info->commandPool)->buffers.reserve(from(info->commandPool)->buffers.size() + made.buffers.size());
  for (const auto& [buffer, owner] : made.buffers) *handles++ = handle_of(buffer);
  from(info->commandPool)->buffers.merge(made.buffers);
  return VK_SUCCESS;
}

void free_command_buffers(VkDevice device, VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
  for (const VkCommandBuffer buffer : std::span(buffers, count)) {
    from(device)->private_data.forget_object(buffer);
    from(pool)->buffers.erase(from(buffer));
  }
}

VkResult begin_command_buffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo*) {
  return reset_command_buffer(buffer, 0);
}

VkResult end_command_buffer(VkCommandBuffer buffer) { return from(buffer)->status; }

VkResult reset_command_buffer(VkCommandBuffer buffer, VkCommandBufferResetFlags) {
  from(buffer)->reset();
  return VK_SUCCESS;
}

void cmd_execute_commands(VkCommandBuffer primary, uint32_t count, const VkCommandBuffer* secondaries) {
  for (const VkCommandBuffer each : std::span(secondaries, count))
    from(primary)->commands.emplace_back([each](Execution&) { return from(each)->execute(); });
}

}  // namespace lanewise::driver
