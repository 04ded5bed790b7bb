// Command buffers, push constants and the three kinds of dispatch.
#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

class Commands : public DriverTest {
 protected:
  // Each workgroup adds its id to the first three results and 1 to the fourth. Then come the counts that they see.
  Program tally(VkPipelineCreateFlags flags = 0) {
    VkComputePipelineCreateInfo info =
        pipeline_info(pipeline_layout({set_layout({{0}})}), compile(R"(
        void main() {
          if (gl_GlobalInvocationID != gl_WorkGroupID * gl_WorkGroupSize) return;
          for (uint i = 0; i < 4; ++i) atomicAdd(results[i], uvec4(gl_WorkGroupID, 1)[i]);
          for (uint i = 0; i < 3; ++i) atomicMax(results[4 + i], gl_NumWorkGroups[i]);
        })",
                                                                    "local_size_x = 2, local_size_y = 2"));
    info.flags = flags;
    return program(info);
  }
};

TEST_F(Commands, ADispatchRunsEachWorkgroupOnceAndAnEmptyOneNone) {
  const Words found = results_of(tally(), 7, [](VkCommandBuffer commands) {
    vkCmdDispatch(commands, 9, 0, 9);
    barrier(commands);
    vkCmdDispatch(commands, 4, 3, 2);
  });
  EXPECT_EQ(found, (Words{6 * 6, 3 * 8, 1 * 12, 24, 4, 3, 2}));
}

TEST_F(Commands, ABaseMovesTheIdsAndLeavesTheCounts) {
  const Program based = tally(VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
  EXPECT_EQ(results_of(based, 7, [](VkCommandBuffer commands) { vkCmdDispatchBase(commands, 10, 20, 30, 2, 1, 3); }),
            (Words{3 * 21, 6 * 20, 2 * 93, 6, 2, 1, 3}));
  EXPECT_EQ(results_of(based, 7), (Words{0, 0, 0, 1, 1, 1, 1}));
  const auto [x, y, z] = gpu.properties.limits.maxComputeWorkGroupCount;
  const Words last = {x - 1, y - 1, z - 1, 1, 1, 1, 1};
  EXPECT_EQ(
      results_of(based, 7,
                 [&](VkCommandBuffer commands) { vkCmdDispatchBase(commands, last[0], last[1], last[2], 1, 1, 1); }),
      last);
}

TEST_F(Commands, IndirectCountsAreReadWhenTheDispatchRuns) {
  const MappedBuffer counts = buffer(Words(4, 9));
  const Words found = results_of(tally(), 7, [&](VkCommandBuffer commands) {
    vkCmdUpdateBuffer(commands, counts.handle, 4, 12, Words{4, 3, 2}.data());
    barrier(commands);
    vkCmdDispatchIndirect(commands, counts.handle, 4);
  });
  EXPECT_EQ(found, (Words{36, 24, 12, 24, 4, 3, 2}));
}

TEST_F(Commands, PushConstantsAreUpdatedInPartsAndOutlastThePipeline) {
  const uint32_t words = gpu.properties.limits.maxPushConstantsSize / 4;
  const auto copier = [&](uint32_t first) {
    return program({set_layout({{0}})}, "layout(push_constant) uniform Push { uint v[" + std::to_string(words) +
                                            "]; }; void main() { for (uint i = 0; i < v.length(); ++i) results[" +
                                            std::to_string(first) + " + i] = v[i]; }");
  };
  const Program first = copier(0);
  const Words found = results_of(first, 2 * words, [&](VkCommandBuffer commands) {
    vkCmdPushConstants(commands, first.layout, compute_stage, 0, 4 * words, counting(words).data());
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands);
    vkCmdPushConstants(commands, first.layout, compute_stage, 4 * (words - 1), 4, Words{999}.data());
    copier(words).bind(commands);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  Words expected = counting(2 * words);
  for (uint32_t& word : expected) word %= words;
  expected.back() = 999;
  EXPECT_EQ(found, expected);
}

TEST_F(Commands, SecondariesRunInOrderAndAgain) {
  const VkDescriptorSetLayout layout = set_layout({{0}});
  const Program append = program({layout}, R"(layout(push_constant) uniform Push { uint digit; };
                                              void main() { results[0] = 10 * results[0] + digit; })");
  const MappedBuffer number = buffer({0});
  const VkDescriptorSet bound = set(layout);
  write(bound, 0, storage(number));
  const auto appending = [&](uint32_t digit) -> Recording {
    return [&, digit](VkCommandBuffer commands) {
      append.bind(commands, {bound});
      vkCmdPushConstants(commands, append.layout, compute_stage, 0, 4, &digit);
      vkCmdDispatch(commands, 1, 1, 1);
    };
  };
  const VkCommandBuffer two = record(appending(2), 0, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const std::array secondaries = {two, record(appending(3), 0, VK_COMMAND_BUFFER_LEVEL_SECONDARY), two};
  const VkCommandBuffer primary = record([&](VkCommandBuffer commands) {
    appending(1)(commands);
    vkCmdExecuteCommands(commands, 3, secondaries.data());
  });
  submit(queue, primary);
  wait(submit(queue, primary));
  EXPECT_EQ(number.words[0], 1232'1232);
}

TEST_F(Commands, EachKindOfResetForgetsWhatWasRecorded) {
  const MappedBuffer words = buffer(Words(4));
  const VkCommandPool pool = command_pool();
  const VkCommandBufferAllocateInfo one = {S_TYPE(COMMAND_BUFFER_ALLOCATE_INFO), nullptr, pool,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = {};
  EXPECT_VK(vkAllocateCommandBuffers(device, &one, &commands));
  const auto mark = [&](uint32_t index) {
    const VkCommandBufferBeginInfo begin = {S_TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    EXPECT_VK(vkBeginCommandBuffer(commands, &begin));
    const VkDebugUtilsLabelEXT label = {S_TYPE(DEBUG_UTILS_LABEL_EXT), nullptr, "mark"};
    EXTENSION(vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
    vkCmdFillBuffer(commands, words.handle, 4 * index, 4, 1);
    EXTENSION(vkCmdEndDebugUtilsLabelEXT)(commands);
    EXPECT_VK(vkEndCommandBuffer(commands));
  };
  mark(0);
  EXPECT_VK(vkResetCommandPool(device, pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
  mark(1);
  EXPECT_VK(vkResetCommandBuffer(commands, 0));
  mark(2);
  mark(3);
  wait(submit(queue, commands));
  EXPECT_EQ(words.read(), (Words{0, 0, 0, 1}));
  vkFreeCommandBuffers(device, pool, 1, &commands);
  vkTrimCommandPool(device, pool, 0);
}

}  // namespace
}  // namespace lanewise::driver_test
