#include "back/reference/machine.h"

#include <algorithm>

#include "back/reference/built_ins.h"
#include "back/reference/numbers.h"
#include "base/error.h"

namespace lanewise::reference {
namespace {

constexpr uint32_t iterations_per_turn = 1024;

}  // namespace

Machine::Machine(const Program& program, const Bindings& bindings, Dispatch dispatch)
    : program_(program), dispatch_(std::move(dispatch)), memory_(program, bindings) {
  for (const Variable& variable : program.variables) {
    if (variable.built_in) inputs_.push_back(&variable);
  }
}

Workgroup Machine::start(const std::array<uint32_t, 3>& id) const {
  const size_t row_length = program_.lanes();
  Workgroup group;
  group.shared.resize(program_.shared_bytes);
  for (uint32_t first = 0; first < program_.invocations(); first += program_.subgroup_size) {
    Subgroup& subgroup = group.subgroups.emplace_back();
    subgroup.first_invocation = first;
    subgroup.present = low_bits(std::min(program_.subgroup_size, program_.invocations() - first));
    subgroup.cells.resize(program_.row_count * row_length);

    const auto set_row = [&](Row row, Cell bits) { std::fill_n(&subgroup.cells[row * row_length], row_length, bits); };
    for (const Program::Constant& constant : program_.constants) set_row(constant.row, constant.bits);
    for (size_t index = 0; index < program_.variables.size(); ++index) {
      set_row(program_.variables[index].pointer, memory_.pointer_to_variable(index));
    }
  }
  restart(group, id);
  return group;
}

// The rows can stay as they are: a lane reads none that it has not written, and each OpVariable clears its own.
void Machine::restart(Workgroup& group, const std::array<uint32_t, 3>& id) const {
  group.id = id;
  group.current = 0;
  group.turns_left = iterations_per_turn;
  // A later workgroup sees later times.
  group.clock = ((uint64_t{id[2]} * dispatch_.groups[1] + id[1]) * dispatch_.groups[0] + id[0]) << 32;
  group.finished = false;
  std::ranges::fill(group.shared, std::byte{0});
  for (Subgroup& subgroup : group.subgroups) {
    subgroup.status = Subgroup::Status::running;
    subgroup.next = program_.start;
    subgroup.active = subgroup.present;
    subgroup.stack.clear();
    for (const Variable* input : inputs_) fill_built_in(program_, *input, dispatch_.groups, id, subgroup);
  }
}

Context Machine::enter(Workgroup& group) {
  Subgroup& subgroup = group.subgroups[group.current];
  return {program_, dispatch_, memory_, observer_, journal_, group, subgroup, subgroup.cells.data(), program_.lanes()};
}

void Machine::run_instruction(Context& context) const {
  const std::vector<Operation>& operations = program_.operations;
  uint32_t index = context.subgroup.next;
  do {
    const Event event = context.event(operations[index]);
    ++context.subgroup.next;
    event.operation.run(context, event.operation);
    if (observer_ != nullptr) observer_->after_operation(event);
  } while (++index < operations.size() && operations[index].continues_instruction);
}

void Machine::schedule(Workgroup& group) const {
  using Status = Subgroup::Status;
  if (group.subgroups[group.current].status == Status::running && group.turns_left > 0) return;
  group.turns_left = iterations_per_turn;
  for (size_t tried = 0; tried < group.subgroups.size(); ++tried) {
    if (++group.current == group.subgroups.size()) group.current = 0;
    if (group.subgroups[group.current].status == Status::running) return;
  }

  // As on a GPU, a barrier does not wait for invocations that have ended.
  const auto first_waiting = std::ranges::find(group.subgroups, Status::at_barrier, &Subgroup::status);
  group.finished = first_waiting == group.subgroups.end();
  if (group.finished) return;
  if (observer_ != nullptr) observer_->on_barrier_release(memory_, group);
  group.current = first_waiting - group.subgroups.begin();
  for (Subgroup& subgroup : group.subgroups) {
    if (subgroup.status == Status::at_barrier) subgroup.status = Status::running;
  }
}

void Machine::step(Workgroup& group) {
  LW_ASSERT(!group.finished);
  memory_.attach(group);
  Context context = enter(group);
  run_instruction(context);
  schedule(group);
}

void Machine::run(Workgroup& group) {
  memory_.attach(group);
  const Operation* operations = program_.operations.data();
  while (!group.finished) {
    Context context = enter(group);
    if (context.is_asked_to_stop()) return;
    if (observer_ != nullptr) {
      while (!context.needs_scheduler) run_instruction(context);
    } else {
      while (!context.needs_scheduler) {
        const Operation& operation = operations[context.subgroup.next++];
        operation.run(context, operation);
      }
    }
    schedule(group);
  }
}

std::array<uint32_t, 3> Machine::id_of_group(uint64_t number) const {
  const uint64_t width = dispatch_.groups[0];
  const uint64_t slice = width * dispatch_.groups[1];
  return {static_cast<uint32_t>(number % width), static_cast<uint32_t>(number % slice / width),
          static_cast<uint32_t>(number / slice)};
}

Result<uint64_t> Machine::group_count() const {
  uint64_t total = 0;
  if (!__builtin_mul_overflow(uint64_t{dispatch_.groups[0]} * dispatch_.groups[1], dispatch_.groups[2], &total))
    return total;
  return error(program_.module.origin(), "the dispatch has 2^64 workgroups or more");
}

Result<> Machine::run_all() {
  const uint64_t total = LW_TRY(group_count());
  Workgroup group = start({0, 0, 0});
  for (uint64_t index = 0; index < total; ++index) {
    restart(group, id_of_group(index));
    if (observer_ != nullptr) observer_->on_workgroup_start(group);
    run(group);
    if (!group.finished) return failure(Failure::cancelled, program_.module.origin(), "the dispatch was stopped");
    if (dispatch_.control != nullptr) ++dispatch_.control->groups_done;
  }
  return {};
}

}  // namespace lanewise::reference
