// Unrolling is for the constants that it uncovers: indices that let a private array live in registers, strides
// that give accesses between barriers a shape, and formulas of the counter alone. Its price is compile time.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/trip_count.h"

namespace lanewise::cpu::lane {
namespace {

constexpr uint32_t most_turns = 64;
// In nodes, for the whole unrolled loop.
constexpr uint32_t plain_budget = 320;
constexpr uint32_t barrier_budget = 1024;
constexpr uint32_t folding_budget = 2400;
// Of one turn. Fewer are no more than counting and indexing.
constexpr size_t least_folded_nodes = 32;
// What one round may add to a kernel, beyond doubling it.
constexpr size_t growth_budget = 12'000;

class Unroller : public Rewriter {
 public:
  explicit Unroller(const Kernel& old)
      : Rewriter(old), structure_(old), growth_left_(growth_budget + old.nodes.size()) {
    choose(old.body);
  }

  bool has_work() const { return !turns_.empty(); }

 private:
  // Inner loops go first. The loop around them is judged in the next round, when its size is known.
  bool choose(const Nodes& body) {
    bool chose_any = false;
    for (const Node* node : body) {
      bool chose_inner = false;
      for (const Nodes& inner : node->bodies) chose_inner |= choose(inner);
      chose_any |= chose_inner || (node->op == Op::loop && choose_loop(*node));
    }
    return chose_any;
  }

  bool choose_loop(const Node& loop) {
    const std::optional<uint32_t> turns = trip_count(loop, structure_, most_turns);
    if (!turns) return false;
    size_t size = 0;
    for_each_node(loop.bodies[0], [&](const Node* node) { size += *turns * (node->op == Op::exit ? 0 : 1); });
    if (*turns > 1 && size > std::min<size_t>(budget_for(loop), growth_left_)) return false;
    growth_left_ -= std::min(size, growth_left_);
    turns_[&loop] = *turns;
    return true;
  }

  uint32_t budget_for(const Node& loop) const {
    if (indexes_private_array(loop) || folded_nodes(loop) >= least_folded_nodes) return folding_budget;
    if (structure_[&loop].has_barrier) return barrier_budget;
    // A whole subgroup is several slices, which share the cost of the loop and multiply that of unrolling.
    return structure_[&loop].has_loop ? 0 : old_.subgroup_size >= 32 ? plain_budget / 2 : plain_budget;
  }

  // How many of a turn's nodes would become constants.
  size_t folded_nodes(const Node& loop) const {
    if (structure_[&loop].has_loop) return 0;
    Nodes counters = loop.outputs;
    std::erase_if(counters, [&](const Node* output) { return !loop.operands[output->immediate]->is_constant(); });
    while (true) {
      std::unordered_set<const Node*> folded(counters.begin(), counters.end());
      const auto folds = [&](const Node* node) { return node->is_constant() || folded.contains(node); };
      for_each_node(loop.bodies[0], [&](const Node* node) {
        if (effect_of(node->op) == Effect::pure && !node->operands.empty() &&
            std::ranges::all_of(node->operands, folds))
          folded.insert(node);
      });
      const size_t dropped = std::erase_if(counters, [&](const Node* output) {
        return !std::ranges::all_of(structure_[&loop].exits,
                                    [&](const Node* exit) { return folds(exit->operands[output->immediate]); });
      });
      if (dropped == 0) return folded.size();
    }
  }

  bool indexes_private_array(const Node& loop) const {
    std::unordered_map<const Node*, bool> counts;
    for (const Node* output : loop.outputs) counts[output] = loop.operands[output->immediate]->is_constant();
    return any_node(loop.bodies[0], [&](const Node* node) {
      if (node->is_access()) return old_.space_of(*node) == Space::local && counts[node->operands[Access::offset]];
      if (effect_of(node->op) != Effect::pure) return false;
      for (const Node* operand : node->operands) counts[node] |= counts[operand];
      return false;
    });
  }

  void rewrite(const Node& node) override {
    const auto found = turns_.find(&node);
    if (found == turns_.end()) return Rewriter::rewrite(node);

    // Each turn is a block, so that what started the next turn now leaves it. The last one never gets that far, but
    // the builder may not see it: what is left of the body is then closed with an exit that is never taken.
    Nodes parameters = copies_of(node.operands);
    for (uint32_t turn = 0; turn <= found->second && build_.reachable(); ++turn) {
      bind_outputs(node, parameters);
      parameters = build_.block(types_of(parameters), body_filler(node, 0));
    }
  }

  Structure structure_;
  size_t growth_left_;
  std::unordered_map<const Node*, uint32_t> turns_;
};

}  // namespace

std::optional<Kernel> unroll_loops(const Kernel& kernel) {
  Unroller unroller(kernel);
  if (!unroller.has_work()) return std::nullopt;
  return unroller.run();
}

}  // namespace lanewise::cpu::lane
