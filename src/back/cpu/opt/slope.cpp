#include "back/cpu/opt/slope.h"

#include <algorithm>

namespace lanewise::cpu::lane {

Slope slope_of(const Node& node, const NodeMap<Slope>& slopes) {
  if (std::ranges::all_of(node.operands, [&](const Node* operand) { return slopes[operand] == 0; })) return 0;
  if (node.type != Type::i32 || node.operands.size() != 2) return std::nullopt;
  const Slope a = slopes[node.operands[0]];
  const Slope b = slopes[node.operands[1]];
  if (!a || !b) return std::nullopt;
  const auto wrapped = [](uint64_t bits) { return sign_extend(bits & UINT32_MAX, Type::i32); };
  if (node.op == Op::add || node.op == Op::sub) return wrapped(node.op == Op::add ? *a + *b : *a - *b);
  if (!node.operands[1]->is_constant()) return std::nullopt;
  if (node.op == Op::mul) return wrapped(*a * node.operands[1]->immediate);
  return node.op == Op::lshr ? Slope(*a >> node.operands[1]->immediate) : std::nullopt;
}

void find_slopes_per_turn(const Node& loop, const CountedLoop& counted, NodeMap<Slope>& slopes) {
  for (const Node* parameter : loop.outputs) {
    const std::optional<Step> step = counted.step_of(*parameter);
    const bool is_constant = step && step->amount->is_constant();
    slopes[parameter] = is_constant ? Slope(sign_extend(step->amount->immediate, Type::i32)) : std::nullopt;
  }
  for_each_node(loop.bodies[0], [&](const Node* node) { slopes[node] = slope_of(*node, slopes); });
}

}  // namespace lanewise::cpu::lane
