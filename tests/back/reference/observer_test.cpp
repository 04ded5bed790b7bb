#include <fmt/core.h>
#include <gmock/gmock.h>

#include "back/reference/rig.h"

namespace lanewise::test {
namespace {

using reference::Event;
using reference::Role;
using testing::ElementsAre;

struct Recorder : reference::Observer {
  void after_operation(const Event& event) override {
    const reference::Operation& operation = event.operation;
    instructions += !operation.continues_instruction;
    if (operation.role == Role::synchronizes) note("barrier", event);
    if (operation.role == Role::calls) note("call", event);
    if (operation.role == Role::returns) note("return", event);
    for (const uint32_t lane : reference::Lanes(event.active)) {
      if (event.instruction().opcode() == spv::Op::OpIMul) products.push_back(event.row(operation.result)[lane]);
      if (operation.role == Role::stores) note_store(event, event.pointer(lane));
    }
  }

  void on_lane_read(const Event&, uint32_t lane, uint64_t source) override {
    flow.push_back(fmt::format("{} reads {}", lane, source));
  }
  void on_barrier_release(const reference::AddressSpace&, const reference::Workgroup&) override {
    flow.emplace_back("release");
  }

  void note(const std::string& what, const Event& event) {
    flow.push_back(fmt::format("{} by {:b}", what, event.active));
  }

  void note_store(const Event& event, reference::Cell pointer) {
    const spirv::Id variable = event.memory.region(reference::region_number(pointer)).variable;
    std::string text = fmt::format("line {}: {}", event.program.location_of(event.operation).line,
                                   event.program.module.name(variable));
    for (const spirv::Element& element : event.operation.transfer->elements) {
      const uint32_t offset = reference::pointer_offset(pointer);
      text += offset == reference::lost_offset ? " lost"
                                               : fmt::format(" {}@{}", element.type.bits, offset + element.offset);
    }
    stores.push_back(text);
  }

  size_t instructions = 0;
  Words products;
  std::vector<std::string> stores;
  std::vector<std::string> flow;
};

Recorder record(const std::string& text) {
  Rig rig(text, 4);
  Recorder recorder;
  rig.machine.set_observer(&recorder);
  rig.results();
  return recorder;
}

TEST(Observer, SeesOneInstructionInEachStepAndItsResult) {
  Rig rig("layout(local_size_x = 3) in; void main() { uint a[2][3]; if (T > 0) a[T - 1][T] = T * 7; }", 1);
  Recorder recorder;
  rig.machine.set_observer(&recorder);
  size_t steps = 0;
  for (reference::Workgroup group = rig.machine.start({0, 0, 0}); !group.finished; ++steps) rig.machine.step(group);
  EXPECT_EQ(recorder.instructions, steps);
  EXPECT_THAT(recorder.products, ElementsAre(7, 14));
}

TEST(Observer, SeesTheElementsOfAStoreInTheirRegionsUnits) {
  const Recorder recorder = record(R"(struct Pair { int count; dvec2 sum; }; shared Pair pairs[2]; vec2 own[2];
    void main() {
      pairs[T + 1] = Pair(1, dvec2(2));
      own[1] = vec2(3);
    })");
  EXPECT_THAT(recorder.stores, ElementsAre("line 3: pairs 32@24 64@32 64@40", "line 4: own 32@2 32@3"));
}

TEST(Observer, SeesThatAnIndexWhichWouldLandInTheNextRowLosesThePointer) {
  EXPECT_THAT(record("shared uint grid[2][3]; void main() { grid[0][T + 3] = 1; }").stores,
              ElementsAre("line 1: grid lost"));
}

TEST(Observer, SeesWhichLaneIsRead) {
  const Recorder recorder =
      record("layout(local_size_x = 3) in; void main() { if (T > 0) data[T] = subgroupBroadcastFirst(T); }");
  EXPECT_THAT(recorder.flow, ElementsAre("call by 111", "1 reads 1", "2 reads 1", "return by 111"));
}

TEST(Observer, SeesCallsReturnsAndBarriersWithTheirLanes) {
  const Recorder recorder = record(R"(layout(local_size_x = 5) in;
    void leaf() { if (T == 1) return; }
    void main() { if (T < 3) leaf(); barrier(); })");
  EXPECT_THAT(recorder.flow,
              ElementsAre("call by 1111", "call by 111", "return by 10", "return by 101", "barrier by 1111",
                          "call by 1", "barrier by 1", "release", "return by 1111", "return by 1"));
}

}  // namespace
}  // namespace lanewise::test
