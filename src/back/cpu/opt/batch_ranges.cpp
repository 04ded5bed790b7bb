#include "back/cpu/opt/batch_ranges.h"

#include "back/cpu/lane/evaluate.h"

namespace lanewise::cpu::lane {

Range BatchRanges::range(const Node* value, uint32_t depth) {
  if (value->op == Op::batch) return {batch_, batch_};
  if (value->invariant || depth == 0 || effect_of(value->op) != Effect::pure) return value->range;
  if (const auto found = known_.find(value); found != known_.end()) return found->second;

  std::array<Node, 3> operands;
  Node node = {.op = value->op, .type = value->type, .immediate = value->immediate};
  for (const Node* operand : value->operands) {
    Node& narrowed = operands[node.operands.size()];
    narrowed.type = operand->type;
    narrowed.range = range(operand, depth - 1);
    node.operands.push_back(&narrowed);
  }
  return known_[value] = range_of(node);
}

}  // namespace lanewise::cpu::lane
