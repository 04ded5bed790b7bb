#include "debug/waiting.h"

#include <algorithm>

#include "back/reference/machine.h"
#include "check/races/memory_facts.h"

namespace lanewise::debug {
namespace {

// Far more than subgroups take to wait for each other.
constexpr uint32_t polls_in_vain = 100'000;
constexpr uint64_t most_steps = 50'000'000;

class PollCounter : public reference::Observer {
 public:
  explicit PollCounter(const check::MemoryFacts& facts) : facts_(facts) {}

  void after_operation(const reference::Event& event) override {
    const uint32_t operation = event.program.index_of(event.operation);
    if (!facts_.operations[operation].is_polled) return;
    const uint32_t lane = *reference::Lanes(event.active);
    const std::array seen = {event.row(event.operation.operands[0])[lane],
                             event.row(event.operation.operands[1])[lane] * (event.operation.transfer == nullptr),
                             event.row(event.operation.result)[lane]};
    Poll& poll = polls_[{operation, event.group.current}];
    poll = {seen, poll.seen == seen ? poll.repeats + 1 : 0};
    is_waiting |= poll.repeats > polls_in_vain;
  }

  bool is_waiting = false;

 private:
  struct Poll {
    std::array<reference::Cell, 3> seen = {};  // where, and what
    uint32_t repeats = 0;
  };

  const check::MemoryFacts& facts_;
  std::map<std::pair<uint32_t, uint32_t>, Poll> polls_;  // by operation and subgroup
};

}  // namespace

bool waits_on_another(const reference::Program& program, const Bindings& bindings,
                      const std::array<uint32_t, 3>& groups, const std::array<uint32_t, 3>& id) {
  const check::MemoryFacts facts(program);
  if (std::ranges::none_of(facts.operations, &check::OperationFacts::is_polled)) return false;
  PollCounter counter(facts);
  reference::Journal journal;
  reference::Machine machine(program, bindings, {groups});
  machine.set_observer(&counter);
  machine.set_journal(&journal);
  reference::Workgroup group = machine.start(id);
  for (uint64_t steps = 0; steps < most_steps && !group.finished && !counter.is_waiting; ++steps) machine.step(group);
  journal.undo();
  return counter.is_waiting;
}

}  // namespace lanewise::debug
