// Marks from the effects backwards, so that values that only feed each other around a loop go too.
#include <algorithm>
#include <map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/structure.h"

namespace lanewise::cpu::lane {
namespace {

class DeadCodeRemover : public Rewriter {
 public:
  explicit DeadCodeRemover(const Kernel& old) : Rewriter(old), structure_(old), live_(old) {
    for_each_node(old.body, [&](Node* node) {
      if (node->op == Op::save || (node->op == Op::store && old.space_of(*node) == Space::local)) {
        unread_[storage_of(*node)].push_back(node);
      } else if (effect_of(node->op) == Effect::writes || node->op == Op::loop) {
        mark(node);
      }
    });
    while (!pending_.empty()) {
      const Node* node = pending_.back();
      pending_.pop_back();
      mark_needs(*node);
    }
  }

 private:
  using Storage = std::pair<bool, uint64_t>;

  static Storage storage_of(const Node& node) {
    return {node.is_access(), node.is_access() ? static_cast<uint64_t>(node.region) : node.immediate};
  }

  void mark(const Node* node) {
    if (node != nullptr && !std::exchange(live_[node], true)) pending_.push_back(node);
  }

  void mark_needs(const Node& node) {
    mark(structure_.parent(&node));
    if (node.op == Op::output) {
      mark(node.target);
      if (node.target->op == Op::loop) mark(node.target->operands[node.immediate]);
      for (const Node* exit : structure_[node.target].exits) mark(exit->operands[node.immediate]);
      return;
    }
    for (const Node* exit : structure_[&node].exits) mark(exit);
    if (node.op != Op::exit && node.op != Op::loop) {
      for (const Node* operand : node.operands) mark(operand);
    }
    if (node.op == Op::restore || node.op == Op::load || node.op == Op::atomic) {
      for (const Node* store : std::exchange(unread_[storage_of(node)], {})) mark(store);
    }
  }

  bool never_changes(const Node& output) const {
    if (output.target->op != Op::loop) return false;
    return std::ranges::all_of(structure_[output.target].exits, [&](const Node* exit) {
      const Node* next = exit->operands[output.immediate];
      return next == &output || next == output.target->operands[output.immediate];
    });
  }

  bool keeps_output(const Node& output) override { return live_[&output] && !never_changes(output); }

  void rewrite(const Node& node) override {
    if (!live_[&node]) return;
    for (const Node* output : node.outputs) {
      if (live_[output] && never_changes(*output)) bind(output, copy_of(node.operands[output->immediate]));
    }
    Rewriter::rewrite(node);
  }

  Structure structure_;
  NodeMap<bool> live_;
  std::vector<const Node*> pending_;
  std::map<Storage, Nodes> unread_;
};

}  // namespace

Kernel remove_dead_code(const Kernel& kernel) { return DeadCodeRemover(kernel).run(); }

}  // namespace lanewise::cpu::lane
