// In `for (i = starts[id]; i < end; ++i) sum += a[i]`, each lane walks a row of its own, and each turn is a gather.
// One wide load for each lane serves several turns. Reading too far is harmless, as every load is checked.
#include <algorithm>
#include <map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"
#include "back/cpu/opt/slope.h"

namespace lanewise::cpu::lane {
namespace {

constexpr uint32_t turns_at_once = 4;
// Of an element, and of the step from one to the next.
constexpr int64_t widest_step_bytes = 4;
// In nodes.
constexpr uint32_t largest_turn = 64;

class AheadReader : public Rewriter {
 public:
  explicit AheadReader(const Kernel& old) : Rewriter(old), shapes_(old), per_turn_(old, Slope(0)), is_foreseen_(old) {
    for_each_node(old.body, [&](const Node* node) {
      if (node->op == Op::loop && !shapes_.structure()[node].has_loop) choose(*node);
    });
  }

  bool has_work() const { return !loops_.empty(); }

 private:
  void choose(const Node& loop) {
    const Nodes& body = loop.bodies[0];
    const std::optional<CountedLoop> counted = as_counted(loop, shapes_.structure());
    uint32_t size = 0;
    const auto rules_out = [&](const Node* node) {
      const bool is_private_store = node->op == Op::store && old_.space_of(*node) == Space::local;
      return ++size > largest_turn || node->is_volatile || (effect_of(node->op) == Effect::writes && !is_private_store);
    };
    if (!counted || counted->next_turn != body.back() || any_node(body, rules_out)) return;

    find_slopes_per_turn(loop, *counted, per_turn_);
    const auto can_foresee = [&](const Node* value) { return is_made_before(value, loop) || is_foreseen_[value]; };
    for (const Node* parameter : loop.outputs) is_foreseen_[parameter] = counted->step_of(*parameter).has_value();
    for (const Node* node : body) {
      if (!std::ranges::all_of(node->operands, can_foresee)) continue;
      is_foreseen_[node] = effect_of(node->op) == Effect::pure;
      if (node->op != Op::load || !walks_own_row(*node)) continue;
      ahead_[node] = {};
      loops_[&loop] = *counted;
    }
  }

  bool walks_own_row(const Node& load) const {
    const Node* offset = load.operands[Access::offset];
    const Slope step = per_turn_[offset];
    if (old_.space_of(load) != Space::buffer || load.is_pinned || !step) return false;
    if (std::abs(*step) != byte_size(load.type) || std::abs(*step) > widest_step_bytes) return false;
    const Shape& shape = shapes_[offset];
    if (!shape.is_certain()) return true;
    return std::abs(sign_extend(shape.offset(1), Type::i32)) >= turns_at_once * widest_step_bytes;
  }

  void rewrite(const Node& node) override {
    if (const auto found = loops_.find(&node); found != loops_.end()) return rewrite_loop(node, found->second);
    const auto found = ahead_.find(&node);
    if (found == ahead_.end()) return Rewriter::rewrite(node);
    if (turn_ == 0) {
      for (uint32_t turn = 0; turn < turns_at_once; ++turn) found->second[turn] = load_for_turn(node, turn);
    }
    bind(&node, found->second[turn_]);
  }

  // A turn is a block whose one exit is at its end, so it leaves no trace, and its loads are there for the later ones.
  void rewrite_loop(const Node& loop, const CountedLoop& counted) {
    counted_ = &counted;
    build_.loop(copies_of(loop.operands), [&](Node* label) {
      Nodes parameters = label->outputs;
      for (turn_ = 0; turn_ < turns_at_once && build_.reachable(); ++turn_) {
        bind_outputs(loop, parameters);
        parameters = build_.block(types_of(parameters), body_filler(loop, 0));
      }
      if (build_.reachable()) build_.exit(label, parameters);
    });
  }

  Node* load_for_turn(const Node& load, uint32_t turn) {
    const auto instead = [&](const Node* source) -> Node* {
      if (is_made_before(source, *counted_->counter->target)) return copy_of(source);
      return source->op == Op::output ? parameter_after(*source, *counted_, turn) : nullptr;
    };
    Nodes operands;
    for (const Node* operand : load.operands) operands.push_back(copy_with(operand, instead, largest_turn));
    return build_.copy(load, std::move(operands));
  }

  Node* parameter_after(const Node& parameter, const CountedLoop& loop, uint32_t turns) {
    const Step step = loop.step_of(parameter).value();
    Node* distance = build_.binary(Op::mul, copy_of(step.amount), build_.u32(turns));
    return build_.binary(step.subtracts ? Op::sub : Op::add, copy_of(&parameter), distance);
  }

  Shapes shapes_;
  NodeMap<Slope> per_turn_;
  NodeMap<bool> is_foreseen_;  // its value in a later turn can be computed now
  std::map<const Node*, CountedLoop> loops_;
  std::map<const Node*, std::array<Node*, turns_at_once>> ahead_;
  const CountedLoop* counted_ = nullptr;
  uint32_t turn_ = 0;
};

}  // namespace

std::optional<Kernel> read_ahead(const Kernel& kernel) {
  constexpr uint32_t narrowest_transposed_slice = 4;
  if (kernel.placement.slice_width < narrowest_transposed_slice || !has_operation(kernel, Op::loop))
    return std::nullopt;
  AheadReader reader(kernel);
  if (!reader.has_work()) return std::nullopt;
  return reader.run();
}

}  // namespace lanewise::cpu::lane
