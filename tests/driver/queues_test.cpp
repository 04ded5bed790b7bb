// Submission, and what orders it. Work is held back by semaphores and events, so that nothing depends on time.
#include <cfenv>
#include <thread>

#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

// For a wait that must fail however long it lasts.
constexpr uint64_t a_moment = 20'000'000;

class Queues : public DriverTest {
 protected:
  VkCommandBuffer fill(const MappedBuffer& target, uint32_t word, uint32_t family = 0) {
    return record([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, target.handle, 0, 4, word); }, family);
  }
  VkCommandBuffer copy_word(const MappedBuffer& within, uint32_t from, uint32_t to, uint32_t family = 0) {
    const VkBufferCopy region = {4 * from, 4 * to, 4};
    return record(
        [&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, within.handle, within.handle, 1, &region); }, family);
  }
  uint64_t value_of(VkSemaphore semaphore) {
    uint64_t value = 0;
    EXPECT_VK(vkGetSemaphoreCounterValue(device, semaphore, &value));
    return value;
  }
  VkEvent event() { return make(vkCreateEvent, vkDestroyEvent, {S_TYPE(EVENT_CREATE_INFO)}); }
  VkQueryPool timestamps(uint32_t count) {
    return make(vkCreateQueryPool, vkDestroyQueryPool,
                {S_TYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, count});
  }
};

TEST_F(Queues, SubmissionReturnsBeforeTheWorkIsDone) {
  const MappedBuffer word = buffer({1});
  const Point gate = {timeline(), 1};
  const VkFence done = submit(queue, fill(word, 2), {gate});
  for (int poll = 0; poll < 12; ++poll) EXPECT_EQ(vkGetFenceStatus(device, done), VK_NOT_READY);
  EXPECT_EQ(vkWaitForFences(device, 1, &done, VK_TRUE, 0), VK_TIMEOUT);
  EXPECT_EQ(vkWaitForFences(device, 1, &done, VK_TRUE, a_moment), VK_TIMEOUT);
  EXPECT_EQ(word.words[0], 1);
  signal(gate);
  wait(done);
  EXPECT_EQ(word.words[0], 2);
}

TEST_F(Queues, WorkIsDoneThoughNobodyWaits) {
  const VkEvent reached = event();
  const VkFence done = submit(queue, record([&](VkCommandBuffer commands) {
                                vkCmdSetEvent(commands, reached, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
                              }));
  while (vkGetEventStatus(device, reached) == VK_EVENT_RESET) std::this_thread::yield();
  wait(done);
}

TEST_F(Queues, FencesAreWaitedForAllOrAnyAndReset) {
  const std::array fences = {fence(), fence(VK_FENCE_CREATE_SIGNALED_BIT)};
  EXPECT_VK(vkWaitForFences(device, 2, fences.data(), VK_FALSE, forever));
  EXPECT_EQ(vkWaitForFences(device, 2, fences.data(), VK_TRUE, 0), VK_TIMEOUT);
  EXPECT_VK(vkQueueSubmit(queue, 0, nullptr, fences[0]));
  EXPECT_VK(vkWaitForFences(device, 2, fences.data(), VK_TRUE, forever - 1));
  EXPECT_VK(vkResetFences(device, 2, fences.data()));
  EXPECT_EQ(vkWaitForFences(device, 2, fences.data(), VK_FALSE, 0), VK_TIMEOUT);
}

TEST_F(Queues, AFenceMayBeWaitedForBeforeItIsSubmitted) {
  const VkFence done = fence();
  const std::jthread waiter([&] { wait(done); });
  EXPECT_EQ(vkWaitForFences(device, 1, &done, VK_TRUE, a_moment), VK_TIMEOUT);
  EXPECT_VK(vkQueueSubmit(queue, 0, nullptr, done));
}

TEST_F(Queues, AFenceCoversEarlierSubmissions) {
  const Point gate = {timeline(), 1};
  submit(queue, VK_NULL_HANDLE, {gate});
  const VkFence later = submit(queue, VK_NULL_HANDLE);
  EXPECT_EQ(vkWaitForFences(device, 1, &later, VK_TRUE, a_moment), VK_TIMEOUT);
  signal(gate);
  EXPECT_VK(vkQueueWaitIdle(queue));
  EXPECT_VK(vkGetFenceStatus(device, later));
}

TEST_F(Queues, TimelineWaitsMayBeSubmittedBeforeTheirSignalsOnEveryQueue) {
  const MappedBuffer words = buffer({7, 0, 0, 0, 0, 0});
  constexpr uint64_t start = uint64_t{1} << 40;
  const VkSemaphore steps = timeline(start - 1);
  const auto step = [&](VkQueue on, uint32_t number, uint32_t family) {
    submit(on, copy_word(words, number, number + 1, family), {{steps, start + number}}, {{steps, start + number + 1}});
  };
  step(gpu.queues[1][0], 4, 1);
  for (uint32_t number = 4; number-- > 0;) step(gpu.queues[0][3 - number], number, 0);
  EXPECT_EQ(value_of(steps), start - 1);
  signal({steps, start});
  EXPECT_VK(vkDeviceWaitIdle(device));
  EXPECT_EQ(value_of(steps), start + 5);
  EXPECT_EQ(words.read(), Words(6, 7));
}

TEST_F(Queues, TheHostWaitsForAllTimelinesOrAny) {
  const std::array semaphores = {timeline(5), timeline()};
  const std::array<uint64_t, 2> values = {4, 2};
  VkSemaphoreWaitInfo info = {S_TYPE(SEMAPHORE_WAIT_INFO), nullptr,      VK_SEMAPHORE_WAIT_ANY_BIT, 2,
                              semaphores.data(),           values.data()};
  EXPECT_VK(vkWaitSemaphores(device, &info, forever));
  info.flags = 0;
  EXPECT_EQ(vkWaitSemaphores(device, &info, 0), VK_TIMEOUT);
  const VkFence done = submit(queue, VK_NULL_HANDLE, {}, {{semaphores[1], 2}});
  EXPECT_VK(vkWaitSemaphores(device, &info, forever));
  wait(done);
}

TEST_F(Queues, TheOlderSubmissionMixesBothKindsOfSemaphore) {
  const MappedBuffer words = buffer({0, 0});
  const std::array semaphores = {binary_semaphore(), timeline()};
  const std::array<uint64_t, 2> first_values = {99, 3};
  const uint64_t last_value = 8;
  const std::array<VkPipelineStageFlags, 2> stages = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT};
  const std::array work = {fill(words, 6), copy_word(words, 0, 1)};
  const VkTimelineSemaphoreSubmitInfo signalled = {
      S_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), nullptr, 0, nullptr, 2, first_values.data()};
  const VkTimelineSemaphoreSubmitInfo waited = {signalled.sType, nullptr, 2, first_values.data(), 1, &last_value};
  const VkSubmitInfo batches[] = {
      {S_TYPE(SUBMIT_INFO), &signalled, 0, nullptr, nullptr, 1, &work[0], 2, semaphores.data()},
      {S_TYPE(SUBMIT_INFO), &waited, 2, semaphores.data(), stages.data(), 1, &work[1], 1, &semaphores[1]}};
  const VkFence done = fence();
  EXPECT_VK(vkQueueSubmit(queue, 2, batches, done));
  wait(done);
  EXPECT_EQ(words.read(), Words(2, 6));
  EXPECT_EQ(value_of(semaphores[1]), last_value);
}

// The layer objects to two pending waits, though the second signal cannot come before the first wait has ended.
TEST(BinarySemaphores, EachWaitTakesTheSignalSubmittedBeforeIt) {
  Gpu gpu({.is_validated = false});
  Client client(gpu);
  const std::vector<VkQueue>& queues = gpu.queues[0];
  const Point passed = {client.binary_semaphore()};
  const Point gate = {client.timeline(), 1};
  client.wait(client.submit(queues[0], VK_NULL_HANDLE, {}, {passed}));
  client.submit(queues[1], VK_NULL_HANDLE, {gate, passed}, {passed});
  const VkFence last = client.submit(queues[2], VK_NULL_HANDLE, {passed});
  EXPECT_EQ(vkWaitForFences(gpu.device, 1, &last, VK_TRUE, a_moment), VK_TIMEOUT);
  client.signal(gate);
  client.wait(last);
}

TEST(LostDevices, ACommandThatCannotRunEndsEveryWait) {
  Gpu gpu({.is_validated = false});
  Client client(gpu);
  gpu.expect_messages("Lanewise-device-lost");
  const VkFence stuck = client.submit(gpu.queues[0][1], VK_NULL_HANDLE, {{client.timeline(), 1}});
  testing::internal::CaptureStderr();
  client.submit(client.queue, client.record([](VkCommandBuffer commands) { vkCmdDispatch(commands, 1, 1, 1); }));
  EXPECT_EQ(vkWaitForFences(gpu.device, 1, &stuck, VK_TRUE, forever), VK_ERROR_DEVICE_LOST);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "lanewise: error: a dispatch has no pipeline bound\n");
  EXPECT_EQ(vkQueueSubmit(client.queue, 0, nullptr, {}), VK_ERROR_DEVICE_LOST);
  EXPECT_EQ(vkDeviceWaitIdle(gpu.device), VK_ERROR_DEVICE_LOST);
}

TEST_F(Queues, ABinarySemaphoreIsUsedAgainAcrossQueues) {
  const MappedBuffer words = buffer({0, 0});
  const Point filled = {binary_semaphore()};
  for (uint32_t turn = 1; turn <= 3; ++turn) {
    submit(gpu.queues[1][0], fill(words, turn, 1), {}, {filled});
    submit(queue, copy_word(words, 0, 1), {filled});
    EXPECT_VK(vkDeviceWaitIdle(device));
    EXPECT_EQ(words.read(), Words(2, turn));
  }
}

TEST_F(Queues, EventsAreSetAndResetFromBothSides) {
  const std::array events = {event(), event(), event(), event(), event()};
  EXPECT_EQ(vkGetEventStatus(device, events[0]), VK_EVENT_RESET);
  for (const VkEvent each : std::span(events).subspan(2)) EXPECT_VK(vkSetEvent(device, each));
  constexpr VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkMemoryBarrier2 order = {S_TYPE(MEMORY_BARRIER_2), nullptr, all, 0, all, 0};
  const VkDependencyInfo dependency = {S_TYPE(DEPENDENCY_INFO), nullptr, 0, 1, &order};
  run([&](VkCommandBuffer commands) {
    vkCmdWaitEvents(commands, 1, &events[4], VK_PIPELINE_STAGE_HOST_BIT, all, 0, nullptr, 0, nullptr, 0, nullptr);
    vkCmdSetEvent(commands, events[0], all);
    vkCmdWaitEvents(commands, 1, &events[0], all, all, 0, nullptr, 0, nullptr, 0, nullptr);
    vkCmdSetEvent2(commands, events[1], &dependency);
    vkCmdWaitEvents2(commands, 1, &events[1], &dependency);
    vkCmdResetEvent(commands, events[2], all);
    vkCmdResetEvent2(commands, events[3], all);
  });
  EXPECT_VK(vkResetEvent(device, events[4]));
  for (size_t index = 0; index < events.size(); ++index)
    EXPECT_EQ(vkGetEventStatus(device, events[index]), index < 2 ? VK_EVENT_SET : VK_EVENT_RESET) << index;
}

TEST_F(Queues, TimestampsAreUnavailableUntilWrittenAndThenRise) {
  const VkQueryPool pool = timestamps(3);
  vkResetQueryPool(device, pool, 0, 3);
  const Point gate = {timeline(), 1};
  const VkCommandBuffer stamps = record([&](VkCommandBuffer commands) {
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdFillBuffer(commands, buffer(Words(1 << 16)).handle, 0, VK_WHOLE_SIZE, 1);
    vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
  });
  const VkFence done = submit(queue, stamps, {gate});
  std::array<uint64_t, 6> results = {9, 9, 9, 9, 9, 9};
  const auto read = [&](uint32_t count, VkQueryResultFlags flags) {
    return vkGetQueryPoolResults(device, pool, 0, count, sizeof results, results.data(), 16,
                                 flags | VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  };
  EXPECT_EQ(read(3, 0), VK_NOT_READY);
  EXPECT_THAT(results, testing::ElementsAre(9, 0, 9, 0, 9, 0));
  signal(gate);
  EXPECT_VK(read(2, VK_QUERY_RESULT_WAIT_BIT));
  wait(done);
  EXPECT_EQ(read(3, 0), VK_NOT_READY);
  EXPECT_THAT(results, testing::ElementsAre(testing::Lt(results[2]), 1, testing::_, 1, 9, 0));

  const MappedBuffer copied = buffer(Words(8, 9));
  run([&](VkCommandBuffer commands) {
    vkCmdResetQueryPool(commands, pool, 0, 1);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.handle, 4, 12, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
  });
  EXPECT_EQ(copied.read(), (Words{9, 9, 0, 9, static_cast<uint32_t>(results[2]), 1, 9, 9}));
}

TEST_F(Queues, TheClientsRoundingModeIsNeitherUsedNorChanged) {
  const MappedBuffer terms = buffer(bits_of({1, 0x1p-30F}));
  std::fesetround(FE_UPWARD);
  const Words sum = results_of("layout(binding = 1) buffer B { float a, b; }; void main() { put(0, vec4(a + b)); }",
                               {{storage(terms)}}, 4);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, bits_of({1, 1, 1, 1}));
}

}  // namespace
}  // namespace lanewise::driver_test
