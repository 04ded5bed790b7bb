#include "back/cpu/lane/rewriter.h"

#include "base/error.h"

namespace lanewise::cpu::lane {

Kernel Rewriter::run() {
  for (const Node* node : old_.prologue) {
    build_.set_line(node->line);
    rewrite(*node);
  }
  rewrite_kernel();
  return std::move(new_);
}

void Rewriter::rewrite_body(const Nodes& body) {
  for (const Node* node : body) {
    if (!build_.reachable()) return;
    build_.set_line(node->line);
    rewrite(*node);
  }
}

void Rewriter::rewrite(const Node& node) {
  switch (node.op) {
    case Op::block: return bind_outputs(node, build_.block(output_types(node), body_filler(node, 0)));
    case Op::branch:
      return bind_outputs(node, build_.branch(copy_of(node.operands[0]), output_types(node), body_filler(node, 0),
                                              body_filler(node, 1)));
    case Op::loop:
      return build_.loop(values_for(node, node.operands), [&](Node* label) {
        bind_outputs(node, label->outputs);
        body_filler(node, 0)(label);
      });
    case Op::batches: return build_.batches(BatchRun::of(node), [&] { rewrite_body(node.bodies[0]); });
    case Op::exit: return build_.exit(copies_[node.target], values_for(*node.target, node.operands));
    default: return bind(&node, build_.copy(node, copies_of(node.operands)));
  }
}

Node* Rewriter::copy_of(const Node* value) {
  if (value->is_constant() && copies_[value] == nullptr) bind(value, build_.constant(value->type, value->immediate));
  LW_ASSERT(copies_[value] != nullptr);
  return copies_[value];
}

Nodes Rewriter::copies_of(const Nodes& values) {
  Nodes copies;
  copies.reserve(values.size());
  for (const Node* value : values) copies.push_back(copy_of(value));
  return copies;
}

Node* Rewriter::copy_with(const Node* value, const Substitute& instead, uint32_t depth) {
  std::unordered_map<const Node*, Node*> made;
  const auto make = [&](const auto& self, const Node* node, uint32_t depth_left) -> Node* {
    if (node->invariant) return Rewriter::copy_of(node);
    if (Node* substitute = instead(node)) return substitute;
    if (depth_left == 0 || effect_of(node->op) != Effect::pure) return Rewriter::copy_of(node);
    if (const auto found = made.find(node); found != made.end()) return found->second;
    Nodes operands;
    for (const Node* operand : node->operands) operands.push_back(self(self, operand, depth_left - 1));
    return made[node] = build_.copy(*node, std::move(operands));
  };
  return make(make, value, depth);
}

Builder::Fill Rewriter::body_filler(const Node& construct, size_t index) {
  return [this, &construct, index](Node* label) {
    bind(&construct, label);
    rewrite_body(construct.bodies[index]);
  };
}

Builder::Types Rewriter::output_types(const Node& construct) {
  Builder::Types types;
  for (const Node* output : construct.outputs) {
    if (keeps_output(*output)) types.push_back(output->type);
  }
  for (const Type type : added_outputs(construct)) types.push_back(type);
  return types;
}

Nodes Rewriter::values_for(const Node& construct, const Nodes& old_values) {
  Nodes values;
  for (size_t index = 0; index < old_values.size(); ++index) {
    if (keeps_output(*construct.outputs[index])) values.push_back(copy_of(old_values[index]));
  }
  for (Node* value : added_values(construct)) values.push_back(value);
  return values;
}

void Rewriter::bind_outputs(const Node& construct, const Nodes& values) {
  if (!build_.reachable()) return;
  auto next = values.begin();
  for (const Node* output : construct.outputs) {
    if (keeps_output(*output)) bind(output, *next++);
  }
  bind_added_outputs(construct, {next, values.end()});
}

}  // namespace lanewise::cpu::lane
