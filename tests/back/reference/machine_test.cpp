// Stepping, stopping, going back, and the lanes that run together.
#include <deque>

#include <gtest/gtest.h>

#include "back/reference/rig.h"

namespace lanewise::test {
namespace {

// Two subgroups, the second not full, with calls, barriers, divergence and every kind of write.
constexpr const char* busy_shader = R"(
  layout(local_size_x = 6) in;
  shared uint tile[6];
  uint steps_to_one(uint n) { uint steps = 0; for (; n > 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1; return steps; }
  void main() {
    tile[T] = steps_to_one(gl_GlobalInvocationID.x + 1);
    barrier();
    data[1 + gl_GlobalInvocationID.x] += tile[5 - T];
    atomicAdd(data[0], tile[T]);
  })";

TEST(Machine, StepsToTheSameEndAsItRuns) {
  Rig stepped(busy_shader, 7);
  reference::Workgroup by_steps = stepped.machine.start({0, 0, 0});
  while (!by_steps.finished) stepped.machine.step(by_steps);
  EXPECT_EQ(stepped.data, (Words{23, 8, 5, 2, 7, 1, 0}));

  Rig whole(busy_shader, 7);
  reference::Workgroup at_once = whole.machine.start({0, 0, 0});
  whole.machine.run(at_once);
  EXPECT_EQ(whole.data, stepped.data);
  EXPECT_TRUE(at_once == by_steps);
}

TEST(Machine, GoesBackToAnyStepAndOnFromThere) {
  struct Checkpoint {
    reference::Workgroup group;
    Words data;
    reference::Journal since = {};
  };
  Rig rig(busy_shader, 7);
  std::deque<Checkpoint> checkpoints;
  reference::Workgroup group = rig.machine.start({0, 0, 0});
  for (; !group.finished; rig.machine.step(group)) {
    rig.machine.set_journal(&checkpoints.emplace_back(Checkpoint{group, rig.data}).since);
  }
  const Words at_end = rig.data;

  reference::Journal rest;
  for (; !checkpoints.empty(); checkpoints.pop_back()) {
    Checkpoint& checkpoint = checkpoints.back();
    checkpoint.since.append(rest);
    checkpoint.since.undo();
    ASSERT_EQ(rig.data, checkpoint.data);
    rig.machine.set_journal(&(rest = {}));
    rig.machine.run(checkpoint.group);
    ASSERT_EQ(rig.data, at_end);
    ASSERT_TRUE(checkpoint.group == group);
  }
}

TEST(Journal, DoesNotGrowAsOneBufferIsRewritten) {
  Words words = {1, 2, 3, 4};
  const Buffer bytes = std::as_writable_bytes(std::span(words));
  reference::Journal all;
  for (uint32_t round = 0; round < 100; ++round) {
    reference::Journal one;
    one.record(bytes.first(8));
    one.record(bytes.subspan(8));
    words.assign(4, round);
    all.append(one);
  }
  EXPECT_EQ(all.saved_bytes(), 16);
  all.undo();
  EXPECT_EQ(words, (Words{1, 2, 3, 4}));
}

TEST(Machine, RunsAnyWorkgroupFirst) {
  Rig rig(busy_shader, 13, 2);
  reference::Workgroup last = rig.machine.start({1, 0, 0});
  rig.machine.run(last);
  EXPECT_EQ(rig.data, (Words{67, 0, 0, 0, 0, 0, 0, 9, 14, 6, 19, 3, 16}));
}

TEST(Machine, StopsInAnEndlessLoopAndResumes) {
  struct Stopper : reference::Observer {
    void after_operation(const reference::Event& event) override {
      control->stop_requested |= event.operation.role == reference::Role::loads;
    }
    DispatchControl* control = nullptr;
  };
  Rig rig("void main() { while (data[0] == 0) {} data[1] = 7; }", 2);
  Stopper stopper;
  stopper.control = &rig.control;
  rig.machine.set_observer(&stopper);
  reference::Workgroup group = rig.machine.start({0, 0, 0});
  rig.machine.run(group);
  EXPECT_FALSE(group.finished);
  EXPECT_EQ(rig.machine.run_all().error().failure, Failure::cancelled);

  rig.machine.set_observer(nullptr);
  rig.control.stop_requested = 0;
  rig.data[0] = 1;
  rig.machine.run(group);
  EXPECT_EQ(rig.data, (Words{1, 7}));
}

TEST(Machine, LetsASubgroupWaitForALaterOne) {
  Rig rig(R"(layout(local_size_x = 8) in;
    void main() { if (T == 7) atomicExchange(data[0], 5); if (T == 0) { while (atomicOr(data[0], 0) == 0) {} data[1] = 6; } })",
          2);
  EXPECT_EQ(rig.results(), (Words{5, 6}));
}

TEST(Machine, StartsEachWorkgroupAndCallWithZeroedMemory) {
  Rig rig(R"(shared uint common_count; uint own_count;
    uint next() { uint local_count; return ++local_count; }
    void main() { data[gl_WorkGroupID.x] = ++common_count * 100 + ++own_count * 10 + next() + next(); })",
          2, 2);
  EXPECT_EQ(rig.results(), (Words{112, 112}));
}

TEST(Reconvergence, ACaseRunsWithTheLanesThatFallIntoIt) {
  Rig rig(R"(layout(local_size_x = 4) in;
    void main() {
      switch (T) {
        case 3: data[0] = ACTIVE;
        default: data[1] = ACTIVE; if (T == 1) break;
        case 0: data[2] = ACTIVE;
      }
      data[3] = ACTIVE;
    })",
          4);
  EXPECT_EQ(rig.results(), (Words{0b1000, 0b1110, 0b1101, 0b1111}));
}

TEST(Reconvergence, LanesMeetAtTheContinueTargetAndAfterACall) {
  Rig rig(R"(layout(local_size_x = 4) in;
    void walk() {
      for (uint i = 0; i < 2; data[2 + i++] = ACTIVE) {
        switch (T + i) { case 1: continue; case 3: return; }
        data[i] = ACTIVE;
      }
    }
    void main() { walk(); data[4] = ACTIVE; })",
          5);
  EXPECT_EQ(rig.results(), (Words{0b0101, 0b0010, 0b0111, 0b0011, 0b1111}));
}

TEST(Reconvergence, ABarrierDoesNotWaitForLanesThatReturned) {
  Rig rig(R"(layout(local_size_x = 12) in; shared uint total;
    void main() { if (T < 5) return; atomicAdd(total, T); barrier(); if (T == 5) data[0] = total; })",
          1);
  EXPECT_EQ(rig.results(), Words{56});
}

}  // namespace
}  // namespace lanewise::test
