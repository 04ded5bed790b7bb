// The handlers that move lanes through structured control flow, with maximal reconvergence.
//
// A header pushes an empty entry on the subgroup's stack for each place where lanes will meet: its merge block, and
// then its continue target or its cases. A call pushes one for the operation after it. Lanes that branch to such a
// place join its entry, and when no lane is left running, the topmost entry that has any goes on. So a block that ends
// in a break runs with the lanes of one iteration, and a case runs with its own lanes and those that fell into it.
#pragma once

#include <vector>

#include "back/reference/context.h"

namespace lanewise::reference {

// An index into Program::labels.
enum class Label : uint32_t {};

struct Move {
  Value to;
  Value from;
};

struct Edge {
  Label target = {};
  bool is_meeting_point = false;
  std::vector<Move> moves;  // what the target's phis will read
};

struct Fork {
  Edge if_true;
  Edge if_false;
};

struct Switch {
  std::vector<Edge> edges;  // the cases, with the one that runs first last, and then the exits
  size_t exit_count = 0;
  std::vector<std::pair<Cell, uint32_t>> edge_by_literal;  // sorted
  uint32_t default_edge = 0;
};

struct Loop {
  Label merge = {};
  Label continue_target = {};
};

struct Call {
  Label entry = {};
  std::vector<Move> arguments;
};

void open_selection(Context& context, const Operation& op, const Label& merge);
void open_iteration(Context& context, const Operation& op, const Loop& loop);
void take_edge(Context& context, const Operation& op, const Edge& edge);
void take_fork(Context& context, const Operation& op, const Fork& fork);
void take_switch(Context& context, const Operation& op, const Switch& choice);
void call_function(Context& context, const Operation& op, const Call& call);
void return_to_caller(Context& context, const Operation& op);
void end_invocations(Context& context, const Operation& op);
void reach_barrier(Context& context, const Operation& op, const spv::Scope& scope);

}  // namespace lanewise::reference
