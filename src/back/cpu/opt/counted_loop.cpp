#include "back/cpu/opt/counted_loop.h"

namespace lanewise::cpu::lane {
namespace {

// Conditions share their parts, so a walk with no bound could take exponential time.
constexpr size_t most_conjuncts = 32;

bool find_counter(const Node& loop, CountedLoop& counted) {
  for (const bool counts_up : {true, false}) {
    const Node* tested = counts_up ? counted.order.left : counted.order.right;
    const bool has_addend = tested->op == Op::add && tested->operands[1]->is_constant();
    counted.counts_up = counts_up;
    counted.counter = has_addend ? tested->operands[0] : tested;
    counted.addend = has_addend ? sign_extend(tested->operands[1]->immediate, tested->type) : 0;
    if (counted.counter->op == Op::output && counted.counter->target == &loop && counted.step_of(*counted.counter)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Order> order_of(const Node& comparison, bool truth) {
  if (comparison.op < Op::ult || comparison.op > Op::sle) return std::nullopt;
  const bool is_strict = comparison.op == Op::ult || comparison.op == Op::slt;
  return Order{comparison.operands[truth ? 0 : 1], comparison.operands[truth ? 1 : 0], comparison.op >= Op::slt,
               is_strict == truth};
}

std::vector<Literal> conjuncts_of(Literal whole) {
  std::vector<Literal> literals = {whole};
  for (size_t index = 0; index < literals.size();) {
    const auto [condition, truth] = literals[index];
    if (condition->op == Op::bit_xor && condition->operands[1]->is_constant(1)) {
      literals[index] = {condition->operands[0], !truth};
    } else if (condition->op == (truth ? Op::bit_and : Op::bit_or) && !condition->invariant &&
               literals.size() < most_conjuncts) {
      literals[index].condition = condition->operands[0];
      literals.push_back({condition->operands[1], truth});
    } else {
      ++index;
    }
  }
  return literals;
}

std::optional<Step> CountedLoop::step_of(const Node& parameter) const {
  const Node* next = next_turn->operands[parameter.immediate];
  if (parameter.type != Type::i32 || (next->op != Op::add && next->op != Op::sub)) return std::nullopt;
  const bool comes_first = next->operands[0] == &parameter;
  if (!comes_first && (next->op == Op::sub || next->operands[1] != &parameter)) return std::nullopt;
  const Node* amount = next->operands[comes_first ? 1 : 0];
  if (!is_made_before(amount, *parameter.target)) return std::nullopt;
  return Step{amount, next->op == Op::sub};
}

bool always_leaves(const Nodes& arm, const Node* branch, const Node& loop) {
  return !any_node(
      arm, [&](const Node* node) { return node->op == Op::exit && (node->target == branch || node->target == &loop); });
}

std::optional<CountedLoop> as_counted(const Node& loop, const Structure& structure) {
  if (structure[&loop].exits.empty() || structure[&loop].merges()) return std::nullopt;
  CountedLoop counted = {.next_turn = structure[&loop].exits.front()};
  for (const Node* node : loop.bodies[0]) {
    if (node->id > counted.next_turn->id && !node->bodies.empty()) break;
    if (node->op != Op::branch || !structure[node].escapes) continue;
    counted.test = node;
    counted.staying_side = always_leaves(node->bodies[0], node, loop) ? 1 : 0;
    if (!always_leaves(node->bodies[1 - counted.staying_side], node, loop)) continue;
    for (const auto [condition, truth] : conjuncts_of({node->operands[0], counted.staying_side == 0})) {
      const std::optional<Order> order = order_of(*condition, truth);
      if (!order) continue;
      counted.comparison = condition;
      counted.order = *order;
      if (find_counter(loop, counted)) return counted;
    }
  }
  return std::nullopt;
}

}  // namespace lanewise::cpu::lane
