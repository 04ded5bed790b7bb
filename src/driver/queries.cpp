#include "driver/queries.h"

#include <cstring>

#include "driver/command_buffer.h"
#include "driver/synchronization.h"

namespace lanewise::driver {
namespace {

void record_timestamp(VkCommandBuffer buffer, VkQueryPool pool, uint32_t query) {
  from(buffer)->record([=](Execution& execution) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    announce(execution.device, [&] { from(pool)->nanoseconds[query] = now.count(); });
  });
}

}  // namespace

VkResult create_query_pool(VkDevice, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks*,
                           VkQueryPool* pool) {
  if (info->queryType != VK_QUERY_TYPE_TIMESTAMP) return VK_ERROR_FEATURE_NOT_PRESENT;
  return hand_over(std::make_unique<QueryPool>(QueryPool{std::vector<std::optional<uint64_t>>(info->queryCount)}),
                   pool);
}

void reset_query_pool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
  const std::lock_guard lock(from(device)->mutex);
  std::fill_n(from(pool)->nanoseconds.begin() + first, count, std::nullopt);
}

VkResult get_query_pool_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                                void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  const std::span queries = std::span(from(pool)->nanoseconds).subspan(first, count);
  std::unique_lock lock(from(device)->mutex);
  const VkResult waited = wait_until(*from(device), lock, (flags & VK_QUERY_RESULT_WAIT_BIT) != 0 ? UINT64_MAX : 0,
                                     [&] { return std::ranges::count(queries, std::optional<uint64_t>()) == 0; });

  const size_t width = (flags & VK_QUERY_RESULT_64_BIT) != 0 ? sizeof(uint64_t) : sizeof(uint32_t);
  const auto write = [&](size_t offset, uint64_t number) {
    if (offset + width <= size) std::memcpy(static_cast<std::byte*>(data) + offset, &number, width);
  };
  for (size_t index = 0; index < count; ++index) {
    if (queries[index]) write(index * stride, *queries[index]);
    if ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0) write(index * stride + width, queries[index].has_value());
  }
  return waited == VK_TIMEOUT ? VK_NOT_READY : waited;
}

void cmd_reset_query_pool(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
  from(buffer)->record(
      [=](Execution& execution) { reset_query_pool(handle_of(&execution.device), pool, first, count); });
}

void cmd_write_timestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits, VkQueryPool pool, uint32_t query) {
  record_timestamp(buffer, pool, query);
}
void cmd_write_timestamp2(VkCommandBuffer buffer, VkPipelineStageFlags2, VkQueryPool pool, uint32_t query) {
  record_timestamp(buffer, pool, query);
}

void cmd_copy_query_pool_results(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count,
                                 VkBuffer target, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags flags) {
  from(buffer)->record([=, bytes = from(target)->range(offset, VK_WHOLE_SIZE)](Execution& execution) {
    get_query_pool_results(handle_of(&execution.device), pool, first, count, bytes.size(), bytes.data(), stride, flags);
  });
}

}  // namespace lanewise::driver
