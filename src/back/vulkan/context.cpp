#include "back/vulkan/context.h"

#include "spirv/bits.h"

namespace lanewise::vulkan {
namespace {

constexpr uint64_t polling_nanoseconds = 20'000'000;

}  // namespace

Result<std::unique_ptr<Context>> Context::open(const Adapter& adapter, const Names& wanted) {
  std::unique_ptr<Context> context(new Context(adapter));
  const Instance& vk = *adapter.vk;
  context->device = LW_TRY(adapter.create_device(wanted));
  context->owner_ = {context->device, [instance = adapter.vk, is_busy = context->is_busy_](VkDevice device) {
                       static auto* const given_up = new std::vector<std::shared_ptr<const Instance>>();
                       *is_busy ? given_up->push_back(instance) : instance->DestroyDevice(device, nullptr);
                     }};
  context->has_addresses_ = wanted.contains("bufferDeviceAddress");
  vk.GetDeviceQueue(context->device, adapter.queue_family, 0, &context->queue_);

  context->pool_ = LW_TRY(context->create(vk.CreateCommandPool, vk.DestroyCommandPool,
                                          {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                           .queueFamilyIndex = adapter.queue_family},
                                          "a command pool"));
  const VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = context->pool_.get(),
                                           .commandBufferCount = 1};
  LW_TRY(check(vk.AllocateCommandBuffers(context->device, &one, &context->commands_), "making a command buffer"));
  context->fence_ =
      LW_TRY(context->create(vk.CreateFence, vk.DestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "a fence"));
  if (adapter.timestamp_bits == 0) return context;
  context->timestamps_ = LW_TRY(context->create(
      vk.CreateQueryPool, vk.DestroyQueryPool,
      {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2},
      "timestamps"));
  return context;
}

Result<Owned<VkDeviceMemory>> Context::allocate(const VkMemoryRequirements& needs, bool is_for_host) const {
  const VkMemoryPropertyFlags required =
      is_for_host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
  const VkMemoryPropertyFlags preferred =
      is_for_host ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  const VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                               .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const std::string what = fmt::format("room for {} bytes", needs.size);
  for (const VkMemoryPropertyFlags flags : {required | preferred, required}) {
    for (uint32_t index = 0; index < adapter.memory.memoryTypeCount; ++index) {
      const VkMemoryType& type = adapter.memory.memoryTypes[index];
      if (!(needs.memoryTypeBits >> index & 1) || (type.propertyFlags & flags) != flags) continue;
      if (needs.size > adapter.memory.memoryHeaps[type.heapIndex].size) continue;
      return create(vk.AllocateMemory, vk.FreeMemory,
                    {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, has_addresses_ ? &addressed : nullptr, needs.size, index},
                    what);
    }
  }
  return check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "making " + what).error();
}

Result<DeviceBuffer> Context::create_buffer(uint64_t size, bool is_for_host) const {
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (!is_for_host) {
    usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
             VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
             VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
             (has_addresses_ ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0);
  }
  DeviceBuffer made;
  made.buffer =
      LW_TRY(create(vk.CreateBuffer, vk.DestroyBuffer,
                    {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage}, "a buffer"));
  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(device, made.buffer.get(), &needs);
  made.memory = LW_TRY(allocate(needs, is_for_host));
  LW_TRY(check(vk.BindBufferMemory(device, made.buffer.get(), made.memory.get(), 0), "making a buffer"));
  return made;
}

uint64_t Context::address_of(VkBuffer buffer) const {
  const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer};
  return (adapter.minor_version >= 2 ? vk.GetBufferDeviceAddress : vk.GetBufferDeviceAddressKHR)(device, &info);
}

Result<> Context::run(const Commands& commands, const DispatchControl* control) {
  if (*is_busy_) return error({}, "the Vulkan device was given up after a dispatch that did not end");
  const VkCommandBufferBeginInfo once = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  LW_TRY(check(vk.BeginCommandBuffer(commands_, &once), "recording commands"));
  commands(commands_);
  barrier(commands_);
  LW_TRY(check(vk.EndCommandBuffer(commands_), "recording commands"));
  const VkSubmitInfo work = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  LW_TRY(check(vk.QueueSubmit(queue_, 1, &work, fence_.get()), "starting its work"));
  return wait(control);
}

Result<> Context::wait(const DispatchControl* control) {
  const VkFence fence = fence_.get();
  *is_busy_ = true;
  VkResult result = VK_TIMEOUT;
  while ((result = vk.WaitForFences(device, 1, &fence, VK_TRUE, polling_nanoseconds)) == VK_TIMEOUT) {
    if (control != nullptr && control->stop_requested != 0)
      return failure(Failure::cancelled, {}, "the dispatch was stopped");
  }
  LW_TRY(check(result, "running"));
  *is_busy_ = false;
  return check(vk.ResetFences(device, 1, &fence), "running");
}

void Context::barrier(VkCommandBuffer commands) const {
  const VkMemoryBarrier all = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0,
                        nullptr);
}

void Context::record_timed(VkCommandBuffer commands, const Commands& timed) const {
  if (!timestamps_) return timed(commands);
  vk.CmdResetQueryPool(commands, timestamps_.get(), 0, 2);
  vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 0);
  timed(commands);
  vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 1);
}

Result<std::optional<Dispatch::Time>> Context::elapsed() const {
  if (!timestamps_) return std::nullopt;
  std::array<uint64_t, 2> ticks = {};
  LW_TRY(check(vk.GetQueryPoolResults(device, timestamps_.get(), 0, 2, sizeof ticks, ticks.data(), sizeof ticks[0],
                                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
               "reading timestamps"));
  const auto count = static_cast<double>(spirv::truncate(ticks[1] - ticks[0], adapter.timestamp_bits));
  return Dispatch::Time(std::chrono::duration<double, std::nano>(count * adapter.properties.limits.timestampPeriod));
}

}  // namespace lanewise::vulkan
