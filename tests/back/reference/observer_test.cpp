#include <fmt/core.h>
#include <gmock/gmock.h>

#include "back/reference/rig.h"

namespace lanewise::test {
namespace {

using reference::Access;
using reference::Event;
using testing::ElementsAre;

struct Recorder : reference::Observer {
  void before_instruction(const Event&) override { ++begun; }
  void after_instruction(const Event& event) override {
    ++ended;
    if (event.instruction().opcode() != spv::Op::OpIMul) return;
    for (const uint32_t lane : reference::Lanes(event.active)) {
      products.push_back(event.read(event.program.values.at(event.instruction().result()), lane));
    }
  }

  void on_access(const Event& event, const Access& access) override {
    if (access.kind == Access::Kind::load) return;
    std::string text =
        fmt::format("line {}, invocation {}: {} {}", event.location().line, event.global_id(access.lane)[0],
                    access.in_range ? "in" : "outside", event.program.module.name(access.region.variable));
    for (const spirv::Element& element : access.in_range ? access.elements : access.elements.first(0)) {
      const bool is_float = element.type.kind == spirv::ScalarKind::floating_point;
      text += fmt::format(" {}{}@{}", is_float ? 'f' : 'i', element.type.bits, access.offset + element.offset);
    }
    writes.push_back(text);
  }

  void on_bad_index(const Event& event, uint32_t lane, int64_t index, uint64_t length) override {
    flow.push_back(fmt::format("index {} of {} in invocation {}", index, length, event.local_index(lane)));
  }
  void on_barrier(const Event& event) override { note("barrier", event); }
  void on_barrier_release(const reference::Workgroup&) override { flow.emplace_back("release"); }
  void on_call(const Event& event, spirv::Id function) override {
    note("call " + event.program.module.name(function), event);
  }
  void on_return(const Event& event) override { note("return", event); }

  void note(const std::string& what, const Event& event) {
    flow.push_back(fmt::format("{} by {:b} at depth {}", what, event.active, event.subgroup.call_stack().size()));
  }

  size_t begun = 0;
  size_t ended = 0;
  Words products;
  std::vector<std::string> writes;
  std::vector<std::string> flow;
};

Recorder record(const std::string& text, uint32_t groups = 1) {
  Rig rig(text, 4, groups);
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
  EXPECT_EQ(recorder.begun, steps);
  EXPECT_EQ(recorder.ended, steps);
  EXPECT_THAT(recorder.products, ElementsAre(7, 14));
}

TEST(Observer, SeesTypedElementsWithTheirLineAndInvocation) {
  const Recorder recorder = record(R"(struct Pair { int count; dvec2 sum; }; shared Pair pairs[2]; vec2 own[2];
    void main() { if (gl_WorkGroupID.x == 0) return;
      pairs[T + 1] = Pair(1, dvec2(2));
      own[1] = vec2(3);
    })",
                                   2);
  EXPECT_THAT(recorder.writes, ElementsAre("line 3, invocation 1: in pairs i32@24 f64@32 f64@40",
                                           "line 4, invocation 1: in own f32@2 f32@3"));
}

TEST(Observer, SeesAnIndexThatWouldLandInTheNextRow) {
  const Recorder recorder = record("shared uint grid[2][3]; void main() { grid[0][T + 3] = 1; }");
  EXPECT_THAT(recorder.flow, testing::Contains("index 3 of 3 in invocation 0"));
  EXPECT_THAT(recorder.writes, ElementsAre("line 1, invocation 0: outside grid"));
}

TEST(Observer, SeesCallsReturnsAndBarriersWithTheirLanes) {
  const Recorder recorder = record(R"(layout(local_size_x = 5) in;
    void leaf() { if (T == 1) return; }
    void main() { if (T < 3) leaf(); barrier(); })");
  EXPECT_THAT(recorder.flow,
              ElementsAre("call main by 1111 at depth 1", "call leaf by 111 at depth 2", "return by 10 at depth 2",
                          "return by 101 at depth 2", "barrier by 1111 at depth 1", "call main by 1 at depth 1",
                          "barrier by 1 at depth 1", "release", "return by 1111 at depth 1", "return by 1 at depth 1"));
}

}  // namespace
}  // namespace lanewise::test
