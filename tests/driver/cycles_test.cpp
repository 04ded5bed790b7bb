// Many threads make, use and destroy objects on one device. The sanitizers watch, and the process must not grow.
#include <fstream>
#include <thread>

#include <malloc.h>

#include "driver/client.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace lanewise::driver_test {
namespace {

struct Footprint {
  int64_t heap_bytes = 0;
  int64_t code_bytes = 0;  // executable, and of no file
  int64_t device_bytes = 0;
  int64_t threads = 0;
};

int64_t heap_bytes_in_use() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return static_cast<int64_t>(__sanitizer_get_current_allocated_bytes());
#else
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
#endif
}

Footprint footprint_of(const Gpu& gpu) {
  Footprint now = {heap_bytes_in_use()};
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("xp ") == std::string::npos || line.find('/') != std::string::npos) continue;
    now.code_bytes += static_cast<int64_t>(std::stoull(line.substr(line.find('-') + 1), nullptr, 16) -
                                           std::stoull(line, nullptr, 16));
  }
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "Threads:") status >> now.threads;
  }
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {S_TYPE(PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)};
  VkPhysicalDeviceMemoryProperties2 memory = {S_TYPE(PHYSICAL_DEVICE_MEMORY_PROPERTIES_2), &budget};
  vkGetPhysicalDeviceMemoryProperties2(gpu.physical, &memory);
  now.device_bytes = static_cast<int64_t>(budget.heapUsage[0]);
  return now;
}

class Cycles : public testing::Test {
 protected:
  static constexpr uint32_t threads = 4;
  static constexpr uint32_t side = 8;

  static VkDescriptorSetLayout layout_in(Client& client) {
    return client.set_layout({{0}, {1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}});
  }

  Program program_in(Client& client, uint32_t factor, VkPipelineCache cache) const {
    VkComputePipelineCreateInfo info = client.pipeline_info(client.pipeline_layout({layout_in(client)}), code_);
    const VkSpecializationMapEntry entry = {0, 0, sizeof factor};
    const VkSpecializationInfo constants = {1, &entry, sizeof factor, &factor};
    info.stage.pSpecializationInfo = &constants;
    return client.program(info, cache);
  }

  static void cycle(Client& client, const Program& program, uint32_t factor, uint32_t number) {
    const BoundImage image = client.image({.extent = {side, side, 1}});
    const MappedBuffer results = client.buffer(Words(side * side));
    const VkDescriptorSet set = client.set(layout_in(client));
    client.write(set, 0, storage(results));
    client.write(set, 1, storage(client.view(image)));
    const VkEvent event = client.make(vkCreateEvent, vkDestroyEvent, {S_TYPE(EVENT_CREATE_INFO)});
    const VkCommandBuffer clear = client.record([&](VkCommandBuffer commands) {
      const VkClearColorValue value = {.uint32 = {number}};
      vkCmdClearColorImage(commands, image.handle, general, &value, 1, &whole_image);
      vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_TRANSFER_BIT);
    });
    const VkCommandBuffer read = client.record([&](VkCommandBuffer commands) {
      const VkDeviceAddress address = client.address_of(client.buffer({number % 7}).handle);
      program.bind(commands, {set});
      vkCmdPushConstants(commands, program.layout, compute_stage, 0, sizeof address, &address);
      vkCmdDispatch(commands, side, 1, 1);
    });
    const Point start = {client.timeline(), 1};
    const Point cleared = {client.binary_semaphore()};
    client.submit(client.queue, clear, {start});
    client.signal(start);
    client.submit(client.queue, VK_NULL_HANDLE, {}, {cleared});
    const VkFence done = client.submit(client.queue, read, {cleared});
    // A thread that waits for ever does the work itself, and one that polls leaves it to the queue's.
    while (number % 2 == 0 && vkGetFenceStatus(client.device, done) == VK_NOT_READY) continue;
    client.wait(done);
    EXPECT_EQ(vkGetEventStatus(client.device, event), VK_EVENT_SET);
    EXPECT_TRUE(results.read() == Words(side * side, number * factor + number % 7)) << "in cycle " << number;
  }

  void run_cycles(uint32_t thread, uint32_t first, uint32_t end) {
    for (uint32_t number = first + thread; number < end && !HasFailure(); number += threads) {
      Client client(gpu_);
      client.queue = gpu_.queues[0][thread];
      if (number % 501 == 0) {
        // Code that no other cycle has.
        cycle(client, program_in(client, number, VK_NULL_HANDLE), number, number);
      } else if (number % 25 == 0) {
        cycle(client, program_in(client, 5, cache_), 5, number);
      } else {
        cycle(client, common_, 3, number);
      }
      if (number % 1001 == 1) cycle_on_own_device(number);
    }
  }

  void cycle_on_own_device(uint32_t number) const {
    static std::mutex environment;  // which a Gpu changes
    const std::lock_guard lock(environment);
    Gpu other({.is_validated = false});
    Client client(other);
    cycle(client, program_in(client, 2, VK_NULL_HANDLE), 2, number);
  }

  Footprint footprint_after(uint32_t first, uint32_t end) {
    std::vector<std::jthread> running;
    for (uint32_t thread = 0; thread < threads; ++thread)
      running.emplace_back([=, this] { run_cycles(thread, first, end); });
    running.clear();
    return footprint_of(gpu_);
  }

 private:
  const Words code_ = compile(R"(
      layout(constant_id = 0) const uint factor = 1;
      layout(binding = 1, r32ui) uniform uimage2D image;
      layout(buffer_reference) buffer Word { uint value; };
      layout(push_constant) uniform Push { Word added; };
      void main() { results[id] = imageLoad(image, ivec2(id % 8, id / 8)).x * factor + added.value; })",
                              "local_size_x = 8");
  // The layer's own memory would hide the driver's.
  Gpu gpu_ = Gpu({.is_validated = false});
  Client owner_ = Client(gpu_);
  VkPipelineCache cache_ =
      owner_.make(vkCreatePipelineCache, vkDestroyPipelineCache, {S_TYPE(PIPELINE_CACHE_CREATE_INFO)});
  Program common_ = program_in(owner_, 3, cache_);
};

TEST_F(Cycles, TenThousandFromSeveralThreadsLeaveNothingBehind) {
  const Footprint warm = footprint_after(0, 2000);
  const Footprint later = footprint_after(2000, 12'000);
  // The smallest block of the heap, lost in each cycle, would be more.
  EXPECT_LT(later.heap_bytes - warm.heap_bytes, 10'000 * 16);
  EXPECT_EQ(later.code_bytes, warm.code_bytes);
  EXPECT_EQ(later.device_bytes, warm.device_bytes);
  // Those just joined may still be listed.
  EXPECT_LE(later.threads, warm.threads + threads);
}

}  // namespace
}  // namespace lanewise::driver_test
