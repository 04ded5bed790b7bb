// SPIR-V lets a value be used wherever its definition dominates, such as after the loop that made it. There it is a
// different thing, since lanes leave at different times, so it must become an output of what it leaves.
#include <unordered_map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/lane/value.h"
#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

using StandIns = std::unordered_map<const Node*, Address>;

void find_escapes(const Nodes& body, NodeMap<bool>& ended, StandIns& escaping) {
  for (const Node* node : body) {
    for (const Node* operand : node->operands) {
      if (ended[operand]) escaping.emplace(operand, Address{});
    }
    for (const Nodes& inner : node->bodies) find_escapes(inner, ended, escaping);
  }
  for (const Node* node : body) ended[node] = true;
}

class ScopeCloser : public Rewriter {
 public:
  ScopeCloser(const Kernel& old, StandIns escaping) : Rewriter(old), escaping_(std::move(escaping)), in_scope_(old) {}

 private:
  void rewrite_body(const Nodes& body) override {
    Rewriter::rewrite_body(body);
    for (const Node* node : body) in_scope_[node] = false;
  }

  void rewrite(const Node& node) override {
    Rewriter::rewrite(node);
    in_scope_[&node] = true;
    if (escaping_.contains(&node)) build_.store(variable_for(&node), copy_of(&node));
  }

  Node* copy_of(const Node* value) override {
    if (in_scope_[value] || !escaping_.contains(value)) return Rewriter::copy_of(value);
    const Value loaded(build_, build_.load(value->type, variable_for(value)));
    if (is_float(value->type)) return loaded.node();
    // Bounds checks may have been dropped on the strength of the range, so it must hold in inactive lanes too.
    return clamp(loaded, value->range.low, value->range.high).node();
  }

  const Address& variable_for(const Node* value) {
    Address& address = escaping_.at(value);
    if (address.offset == nullptr) address = build_.variable(value->type);
    return address;
  }

  StandIns escaping_;
  NodeMap<bool> in_scope_;
};

}  // namespace

Kernel close_scopes(Kernel kernel) {
  NodeMap<bool> ended(kernel);
  StandIns escaping;
  find_escapes(kernel.body, ended, escaping);
  if (escaping.empty()) return kernel;
  return ScopeCloser(kernel, std::move(escaping)).run();
}

}  // namespace lanewise::cpu::lane
