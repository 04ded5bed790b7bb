// In `for (i = id; i < n; i += 256) sum += a[i]`, each batch reads a little of every kilobyte, and the next batch finds
// the rest gone from the cache. Taking each turn for all batches reads memory in order.
#include <unordered_set>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"
#include "back/cpu/opt/slope.h"

namespace lanewise::cpu::lane {
namespace {

// Each vector that goes from turn to turn then costs a load and a store, and each from before the loop a load.
constexpr uint32_t moves_for_each_access = 4;
// An access that moves on by less than this each turn is a stream of its own already.
constexpr int64_t least_stride_bytes = 256;

class Interchanger : public Rewriter {
 public:
  explicit Interchanger(const Kernel& old)
      : Rewriter(old), shapes_(old), per_batch_(old, Slope(0)), per_turn_(old, Slope(0)) {
    for_each_node(old.body, [&](const Node* node) {
      per_batch_[node] = node->op == Op::batch ? 1 : slope_of(*node, per_batch_);
      if (node->op != Op::loop) return;
      for (const Node* output : node->outputs) per_batch_[output] = per_batch_[node->operands[output->immediate]];
    });
    choose(old.body);
  }

  bool has_work() const { return !next_turns_.empty(); }

 private:
  // Only where the whole tile comes, and goes on together.
  void choose(const Nodes& body) {
    for (const Node* node : body) {
      if (node->bodies.empty() || shapes_.control(node) != Level::tile) continue;
      if (node->op == Op::loop && !shapes_.structure()[node].has_loop) {
        choose_loop(*node);
      } else {
        for (const Nodes& inner : node->bodies) choose(inner);
      }
    }
  }

  bool stays_together(const Node& construct) const {
    const auto parts = [&](const Node* node) {
      return node->op == Op::exit && node->target->id <= construct.id && shapes_.control(node->target) != Level::tile;
    };
    return !any_node(construct.bodies[0], parts);
  }

  void choose_loop(const Node& loop) {
    const std::optional<CountedLoop> counted = as_counted(loop, shapes_.structure());
    if (!counted || shapes_.structure()[&loop].has_barrier || !stays_together(loop)) return;

    std::unordered_set<const Node*> from_before;
    uint32_t moves = 0;
    uint32_t accesses = 0;
    find_slopes_per_turn(loop, *counted, per_turn_);
    for (const Node* parameter : loop.outputs) moves += shapes_[parameter].has_base() ? 0 : 2;
    for_each_node(loop.bodies[0], [&](const Node* node) {
      accesses += is_side_by_side(*node) ? 1 : 0;
      for (const Node* operand : node->operands) {
        if (is_made_before(operand, loop) && !shapes_[operand].has_base()) from_before.insert(operand);
      }
    });
    if (accesses > 0 && moves + from_before.size() <= accesses * moves_for_each_access) {
      next_turns_.insert(counted->next_turn);
    }
  }

  bool is_side_by_side(const Node& node) const {
    if (!node.is_access() || old_.space_of(node) != Space::buffer) return false;
    const Slope across = per_batch_[node.operands[Access::offset]];
    const Slope along = per_turn_[node.operands[Access::offset]];
    return across && *across != 0 &&
           (!along || std::abs(*along) >= std::max(least_stride_bytes, 2 * std::abs(*across)));
  }

  void rewrite(const Node& node) override {
    if (next_turns_.contains(&node)) build_.make(Op::barrier, Type::none);
    Rewriter::rewrite(node);
  }

  Shapes shapes_;
  NodeMap<Slope> per_batch_;
  NodeMap<Slope> per_turn_;
  std::unordered_set<const Node*> next_turns_;
};

}  // namespace

std::optional<Kernel> interchange_loops(const Kernel& kernel) {
  if (!has_operation(kernel, Op::loop) || kernel.placement.batch_count == 1) return std::nullopt;
  Interchanger interchanger(kernel);
  if (!interchanger.has_work()) return std::nullopt;
  Kernel interchanged = interchanger.run();
  // Lanes that had left before the loop would now have to come along.
  if (make_barriers_uniform(interchanged)) return std::nullopt;
  return interchanged;
}

}  // namespace lanewise::cpu::lane
