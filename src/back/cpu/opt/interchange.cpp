// In `for (i = id; i < n; i += 256) sum += a[i]`, each batch reads a little of every kilobyte, and the next batch finds
// the rest gone from the cache. Taking each turn for all batches reads memory in order.
#include <unordered_set>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/counted_loop.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::lane {
namespace {

// Each vector that goes from turn to turn then costs a load and a store, and each from before the loop a load.
constexpr uint32_t moves_for_each_access = 4;
// An access that moves on by less than this each turn is a stream of its own already.
constexpr int64_t least_stride_bytes = 256;

// How a byte offset moves with one input, where that is a constant.
using Slope = std::optional<int64_t>;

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
  static Slope slope_of(const Node& node, const NodeMap<Slope>& slopes) {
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
    for (const Node* parameter : loop.outputs) {
      const std::optional<Step> step = counted->step_of(*parameter);
      const bool is_constant = step && step->amount->is_constant();
      per_turn_[parameter] = is_constant ? Slope(sign_extend(step->amount->immediate, Type::i32)) : std::nullopt;
      moves += shapes_[parameter].has_base() ? 0 : 2;
    }
    for_each_node(loop.bodies[0], [&](const Node* node) {
      per_turn_[node] = slope_of(*node, per_turn_);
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
  const bool has_loop = any_node(kernel.body, [](const Node* node) { return node->op == Op::loop; });
  if (!has_loop || kernel.placement.batch_count == 1) return std::nullopt;
  Interchanger interchanger(kernel);
  if (!interchanger.has_work()) return std::nullopt;
  Kernel interchanged = interchanger.run();
  // Lanes that had left before the loop would now have to come along.
  if (make_barriers_uniform(interchanged)) return std::nullopt;
  return interchanged;
}

}  // namespace lanewise::cpu::lane
