#include "back/reference/branches.h"

#include <algorithm>

namespace lanewise::reference {
namespace {

uint32_t operation_at(const Context& context, Label label) {
  return context.program.labels[static_cast<size_t>(label)];
}

void make_moves(const Context& context, const std::vector<Move>& moves, Mask lanes) {
  for (const Move& move : moves) context.move(move.to, move.from, lanes);
}

// Takes lanes along an edge. True if they now wait at its end.
bool arrive(Context& context, const Edge& edge, Mask lanes) {
  make_moves(context, edge.moves, lanes);
  if (!edge.is_meeting_point) return false;
  const uint32_t target = operation_at(context, edge.target);
  std::vector<Waiting>& stack = context.subgroup.stack;
  for (auto entry = stack.rbegin(); entry != stack.rend() && !entry->is_return; ++entry) {
    if (entry->at != target) continue;
    entry->lanes |= lanes;
    return true;
  }
  return false;
}

void resume_waiting(Context& context) {
  Subgroup& subgroup = context.subgroup;
  subgroup.active = 0;
  for (; subgroup.active == 0 && !subgroup.stack.empty(); subgroup.stack.pop_back()) {
    subgroup.next = subgroup.stack.back().at;
    subgroup.active = subgroup.stack.back().lanes;
  }
  if (subgroup.active != 0) return;
  subgroup.status = Subgroup::Status::finished;
  context.needs_scheduler = true;
}

void follow(Context& context, const Edge& edge, Mask lanes) {
  if (lanes == 0 || arrive(context, edge, lanes)) return resume_waiting(context);
  context.subgroup.next = operation_at(context, edge.target);
  context.subgroup.active = lanes;
}

}  // namespace

void open_selection(Context& context, const Operation&, const Label& merge) {
  context.subgroup.stack.push_back({operation_at(context, merge)});
}

void open_iteration(Context& context, const Operation&, const Loop& loop) {
  std::vector<Waiting>& stack = context.subgroup.stack;
  const uint32_t merge = operation_at(context, loop.merge);
  // After a back edge, the merge block's entry is on top already.
  if (stack.back().at != merge) stack.push_back({merge});
  stack.push_back({operation_at(context, loop.continue_target)});
  if (--context.group.turns_left == 0 || context.is_asked_to_stop()) context.needs_scheduler = true;
}

void take_edge(Context& context, const Operation&, const Edge& edge) { follow(context, edge, context.active()); }

void take_fork(Context& context, const Operation& op, const Fork& fork) {
  const Mask taken = context.ballot(op.operands[0]);
  const Mask others = context.active() & ~taken;
  if (taken == 0) return follow(context, fork.if_false, others);
  if (others != 0 && !arrive(context, fork.if_false, others)) {
    context.subgroup.stack.push_back({.at = operation_at(context, fork.if_false.target), .lanes = others});
  }
  follow(context, fork.if_true, taken);
}

void take_switch(Context& context, const Operation& op, const Switch& choice) {
  std::vector<Waiting>& stack = context.subgroup.stack;
  const size_t first = stack.size();
  for (const Edge& edge : choice.edges) stack.push_back({operation_at(context, edge.target)});

  const Cell* selectors = context.row(op.operands[0]);
  for (const uint32_t lane : context.lanes()) {
    const auto found = std::ranges::lower_bound(choice.edge_by_literal, std::pair<Cell, uint32_t>(selectors[lane], 0));
    const bool is_listed = found != choice.edge_by_literal.end() && found->first == selectors[lane];
    stack[first + (is_listed ? found->second : choice.default_edge)].lanes |= lane_bit(lane);
  }

  // An exit has an entry further down already.
  for (size_t index = choice.edges.size(); index-- > 0;) {
    const Mask lanes = stack[first + index].lanes;
    if (index + choice.exit_count >= choice.edges.size()) {
      stack.pop_back();
      if (lanes != 0) arrive(context, choice.edges[index], lanes);
    } else if (lanes != 0) {
      make_moves(context, choice.edges[index].moves, lanes);
    }
  }
  resume_waiting(context);
}

void call_function(Context& context, const Operation&, const Call& call) {
  make_moves(context, call.arguments, context.active());
  context.subgroup.stack.push_back({.at = context.subgroup.next, .is_return = true});
  context.subgroup.next = operation_at(context, call.entry);
}

void return_to_caller(Context& context, const Operation& op) {
  auto caller = context.subgroup.stack.rbegin();
  while (!caller->is_return) ++caller;
  context.move(context.program.operations[caller->at - 1].result, op.operands[0], context.active());
  caller->lanes |= context.active();
  resume_waiting(context);
}

void end_invocations(Context& context, const Operation&) { resume_waiting(context); }

// The lanes of a subgroup run together, and memory is never out of date, so only a wider barrier has work to do.
void reach_barrier(Context& context, const Operation&, const spv::Scope& scope) {
  if (scope == spv::Scope::Subgroup || scope == spv::Scope::Invocation) return;
  context.subgroup.status = Subgroup::Status::at_barrier;
  context.needs_scheduler = true;
}

}  // namespace lanewise::reference
