// The builder's constructs. Each is filled first and then reduced, when all its exits are known.
#include <algorithm>

#include "back/cpu/lane/builder.h"
#include "back/cpu/lane/evaluate.h"
#include "base/error.h"

namespace lanewise::cpu::lane {
namespace {

// Running both sides of a branch for this much costs less than testing its mask and risking a misprediction.
constexpr uint32_t flattening_budget = 16;

bool ends_with(const Nodes& body, const Node* exit) { return !body.empty() && body.back() == exit; }

bool is_cheap_to_flatten(const Node& branch, const Nodes& exits) {
  if (exits.size() != 2) return false;
  uint32_t cost = 0;
  for (size_t side = 0; side < 2; ++side) {
    if (!ends_with(branch.bodies[side], exits[side])) return false;
    for (const Node* node : branch.bodies[side]) {
      if (node != exits[side] && effect_of(node->op) != Effect::pure) return false;
      cost += cost_of(node->op);
    }
  }
  return cost <= flattening_budget;
}

}  // namespace

Node* Builder::open(Op op, Nodes operands, const Types& outputs, size_t body_count) {
  LW_ASSERT(reachable_);
  Node* construct = allocate({.op = op, .operands = std::move(operands)});
  construct->bodies.resize(body_count);
  for (const Type type : outputs) {
    Node output = {.op = Op::output, .type = type, .immediate = construct->outputs.size(), .target = construct};
    output.range = range_of(output);
    construct->outputs.push_back(allocate(std::move(output)));
  }
  return construct;
}

void Builder::fill_body(Node* construct, size_t index, const Fill& fill) {
  Nodes* outer = std::exchange(body_, &construct->bodies[index]);
  const size_t known_outside = known_in_scope_.size();
  open_[construct].body = body_;
  reachable_ = true;

  fill(construct);
  if (reachable_ && construct->op != Op::batches) {
    Nodes zeros;
    for (const Node* output : construct->outputs) zeros.push_back(constant(output->type, 0));
    exit(construct, zeros);
  }

  for (; known_in_scope_.size() > known_outside; known_in_scope_.pop_back()) known_.erase(known_in_scope_.back());
  body_ = outer;
}

Builder::OpenConstruct Builder::close(Node* construct) { return std::move(open_.extract(construct).mapped()); }

void Builder::append(Nodes::const_iterator first, Nodes::const_iterator last) {
  body_->insert(body_->end(), first, last);
}

void Builder::exit(Node* label, Nodes values) {
  LW_ASSERT(reachable_ && values.size() == label->outputs.size());
  Node* node = allocate({.op = Op::exit, .operands = std::move(values), .target = label});
  OpenConstruct& construct = open_.at(label);
  if (construct.exits.empty()) construct.first_exit_at = construct.body->size();
  construct.exits.push_back(node);
  body_->push_back(node);
  reachable_ = false;
}

// Keeps the construct, but bypasses each output for which all exits give one value from outside.
Nodes Builder::place_construct(Node* construct, const Nodes& exits) {
  body_->push_back(construct);
  reachable_ = !exits.empty();
  Nodes results = construct->outputs;
  for (size_t index = 0; index < results.size() && reachable_; ++index) {
    Node* first = exits.front()->operands[index];
    const bool agree = std::ranges::all_of(exits, [&](const Node* exit) { return exit->operands[index] == first; });
    if (agree && (first->invariant || first->id < construct->id)) results[index] = first;
  }
  return results;
}

Nodes Builder::block(const Types& results, const Fill& fill) {
  Node* construct = open(Op::block, {}, results, 1);
  fill_body(construct, 0, fill);
  const OpenConstruct state = close(construct);
  Nodes& body = construct->bodies[0];

  if (state.exits.empty()) {
    append(body.begin(), body.end());
    return construct->outputs;
  }
  if (state.exits.size() == 1 && ends_with(body, state.exits[0])) {
    append(body.begin(), body.end() - 1);
    reachable_ = true;
    return state.exits[0]->operands;
  }
  // What runs before any lane can leave need not be inside, where it would count as divergent.
  const auto first_needed = body.begin() + static_cast<ptrdiff_t>(state.first_exit_at);
  append(body.begin(), first_needed);
  body.erase(body.begin(), first_needed);
  return place_construct(construct, state.exits);
}

Nodes Builder::flatten_to_selects(const Node& branch) {
  reachable_ = true;
  for (const Nodes& body : branch.bodies) append(body.begin(), body.end() - 1);
  Nodes results;
  for (size_t index = 0; index < branch.outputs.size(); ++index) {
    const auto side = [&](size_t which) { return branch.bodies[which].back()->operands[index]; };
    results.push_back(select(branch.operands[0], side(0), side(1)));
  }
  return results;
}

Nodes Builder::branch(Node* condition, const Types& results, const Fill& if_true, const Fill& if_false) {
  if (condition->is_constant()) return block(results, condition->immediate != 0 ? if_true : if_false);

  Node* construct = open(Op::branch, {condition}, results, 2);
  fill_body(construct, 0, if_true);
  fill_body(construct, 1, if_false);
  const Nodes exits = close(construct).exits;
  if (is_cheap_to_flatten(*construct, exits)) return flatten_to_selects(*construct);

  // If only one side goes on, its work moves behind the branch, and its values need no merging.
  for (Nodes& body : construct->bodies) {
    if (exits.size() != 1 || !ends_with(body, exits[0])) continue;
    body_->push_back(construct);
    append(body.begin(), body.end() - 1);
    body = exits;
    construct->outputs.clear();
    reachable_ = true;
    return std::exchange(exits[0]->operands, {});
  }
  return place_construct(construct, exits);
}

void Builder::when(Node* condition, const std::function<void()>& fill) {
  branch(condition, {}, [&](Node*) { fill(); }, [](Node*) {});
}

void Builder::loop(const Nodes& initial, const Fill& fill) {
  Node* construct = open(Op::loop, initial, types_of(initial), 1);
  forget_memory(*construct);
  fill_body(construct, 0, fill);
  close(construct);
  body_->push_back(construct);
}

void Builder::batches(BatchRun run, const std::function<void()>& fill) {
  Node* construct = open(Op::batches, {}, {}, 1);
  construct->immediate = run.immediate();
  forget_memory(*construct);
  fill_body(construct, 0, [&](Node*) { fill(); });
  close(construct);
  forget_memory(*construct);
  body_->push_back(construct);
}

}  // namespace lanewise::cpu::lane
