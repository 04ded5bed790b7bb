#include "back/cpu/opt/structure.h"

namespace lanewise::cpu::lane {

Structure::Structure(const Kernel& kernel) : parents_(kernel), constructs_(kernel) { visit(kernel.body, nullptr); }

void Structure::visit(const Nodes& body, const Node* parent) {
  for (Node* node : body) {
    parents_[node] = parent;
    for (const Node* output : node->outputs) parents_[output] = parent;
    if (node->op == Op::exit) note_exit(node);
    for (const Nodes& inner : node->bodies) visit(inner, node);

    has_barrier_ |= node->op == Op::barrier;
    if (parent == nullptr) continue;
    constructs_[parent].has_barrier |= node->op == Op::barrier || constructs_[node].has_barrier;
    constructs_[parent].has_loop |= node->op == Op::loop || constructs_[node].has_loop;
  }
}

void Structure::note_exit(Node* exit) {
  Construct& target = constructs_[exit->target];
  target.exits.push_back(exit);
  for (const Node* left = parents_[exit]; left != exit->target; left = parents_[left]) {
    constructs_[left].escapes = true;
    target.exit_repeats |= left->op == Op::loop;
  }
}

NodeMap<uint32_t> count_uses(const Kernel& kernel) {
  NodeMap<uint32_t> uses(kernel);
  const auto count = [&](const Node* node) {
    for (const Node* operand : node->operands) ++uses[operand];
  };
  for_each_node(kernel.prologue, count);
  for_each_node(kernel.body, count);
  return uses;
}

}  // namespace lanewise::cpu::lane
