// Running the whole workgroup in step is always allowed, so a cut may go anywhere, and must go at each barrier.
// What is the same for the whole tile runs once, between the phases.
#include <algorithm>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::lane {
namespace {

// In operations, which are scalar ones.
constexpr uint32_t recomputing_budget = 32;

class SinglePhase : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_kernel() override {
    build_.batches([&] { rewrite_body(old_.body); });
  }
};

class PhaseCutter : public Rewriter {
 public:
  explicit PhaseCutter(const Kernel& old) : Rewriter(old), shapes_(old), homes_(old) {}

 private:
  // For a value that is made inside a phase.
  struct Home {
    uint32_t phase = 0;  // where its copy can be used; 0 for everywhere
    uint32_t cost = 0;   // of making it again, if that is the way to get it
    std::optional<uint32_t> saved;
  };
  static constexpr uint32_t no_phase = ~0U;

  bool is_tile_wide(const Node* value) const { return shapes_.spread(value) == Level::tile; }

  void rewrite(const Node& node) override {
    if (in_phase_ || node.invariant) return Rewriter::rewrite(node);
    if (node.op == Op::barrier) {
      barrier_pending_ = true;
    } else if (node.op == Op::exit || (!node.bodies.empty() && shapes_.spans_tile(&node))) {
      rewrite_tile_control(node);
    } else if (node.type != Type::none && is_tile_wide(&node) && shapes_[&node].is_known(node.type)) {
      bind(&node, build_.constant(node.type, shapes_[&node].low_bits));
    } else if (!try_once(node)) {
      if (barrier_pending_ && effect_of(node.op) != Effect::pure) end_phase();
      homes_[&node].phase = no_phase;
      for (const Node* output : node.outputs) homes_[output].phase = no_phase;
      pending_.push_back(&node);
    }
  }

  void rewrite_kernel() override {
    rewrite_body(old_.body);
    if (build_.reachable()) end_phase();
  }

  bool try_once(const Node& node) {
    if (node.type == Type::none || !is_tile_wide(&node)) return false;
    const auto is_at_hand = [&](const Node* operand) { return homes_[operand].phase == 0; };
    if (node.op != Op::load && !std::ranges::all_of(node.operands, is_at_hand)) return false;
    if (node.op == Op::load && (!std::ranges::all_of(node.operands, is_at_hand) || may_be_changed(node))) end_phase();
    for (const Node* operand : node.operands) fetch_outside_phases(operand);
    Rewriter::rewrite(node);
    return true;
  }

  bool may_be_changed(const Node& load) const {
    const auto changes = [&](const Node* node) {
      return (node->op == Op::store || node->op == Op::atomic) && old_.space_of(*node) == old_.space_of(load);
    };
    return std::ranges::any_of(pending_, [&](const Node* node) {
      return changes(node) ||
             std::ranges::any_of(node->bodies, [&](const Nodes& body) { return any_node(body, changes); });
    });
  }

  void rewrite_tile_control(const Node& node) {
    for (const Node* output : node.outputs) {
      if (!is_tile_wide(output)) homes_[output] = {.phase = no_phase, .saved = add_saved(output)};
    }
    const Node* receiver = node.op == Op::exit ? node.target : node.op == Op::loop ? &node : nullptr;
    end_phase(receiver, node.operands);
    for (size_t index = 0; index < node.operands.size(); ++index) {
      if (receiver == nullptr || keeps_output(*receiver->outputs[index])) fetch_outside_phases(node.operands[index]);
    }
    Rewriter::rewrite(node);
  }

  bool keeps_output(const Node& output) override { return in_phase_ || is_tile_wide(&output); }

  // Also hands `values` to those outputs of `receiver` that differ between batches.
  void end_phase(const Node* receiver = nullptr, const Nodes& values = {}) {
    barrier_pending_ = false;
    ++phase_;
    in_phase_ = true;
    build_.batches([&] {
      for (const Node* node : std::exchange(pending_, {})) {
        if (build_.reachable()) rewrite_in_phase(*node);
      }
      if (receiver != nullptr && build_.reachable()) hand_over(*receiver, values);
    });
    in_phase_ = false;
  }

  void hand_over(const Node& receiver, const Nodes& values) {
    const auto moves = [&](const Node* output) { return !is_tile_wide(output) && values[output->immediate] != output; };
    // All are read before any is written, as parameters may swap.
    for (const Node* output : receiver.outputs) {
      if (moves(output)) fetch(values[output->immediate]);
    }
    for (const Node* output : receiver.outputs) {
      if (moves(output)) save(output, values[output->immediate]);
    }
  }

  void rewrite_in_phase(const Node& node) {
    const auto fetch_operands = [&](const Node* user) {
      for (const Node* operand : user->operands) fetch(operand);
    };
    homes_[&node].phase = phase_;
    for (const Node* output : node.outputs) homes_[output].phase = phase_;
    fetch_operands(&node);
    for (const Nodes& body : node.bodies) for_each_node(body, fetch_operands);

    build_.set_line(node.line);
    Rewriter::rewrite(node);
    if (!build_.reachable()) return;
    if (node.type != Type::none) keep_for_later(node);
    for (const Node* output : node.outputs) keep_for_later(*output);
  }

  // Most of these saves are never restored, and go with the dead code.
  void keep_for_later(const Node& value) {
    Home& home = homes_[&value];
    home.cost = 1;
    bool is_scalar_work = shapes_[&value].has_base() || value.type == Type::boolean;
    for (const Node* operand : value.operands) {
      home.cost += homes_[operand].cost;
      is_scalar_work &= shapes_[operand].has_base() || homes_[operand].cost > 0;
    }
    const bool is_cheap = effect_of(value.op) == Effect::pure && is_scalar_work && home.cost <= recomputing_budget;
    if (is_cheap && !is_tile_wide(&value)) return;
    home.cost = 0;
    home.saved = add_saved(&value);
    save(&value, &value);
  }

  uint32_t add_saved(const Node* value) {
    new_.saved.push_back({.type = value->type, .per_batch = !is_tile_wide(value)});
    return new_.saved.size() - 1;
  }

  void save(const Node* place, const Node* value) {
    build_.make(Op::save, Type::none, {copy_of(value)}, homes_[place].saved.value());
  }

  void fetch(const Node* value) {
    Home& home = homes_[value];
    if (home.phase == 0 || std::exchange(home.phase, phase_) == phase_) return;
    if (home.saved) return bind(value, build_.make(Op::restore, value->type, {}, *home.saved));
    for (const Node* operand : value->operands) fetch(operand);
    Rewriter::rewrite(*value);
  }

  void fetch_outside_phases(const Node* value) {
    ++phase_;
    fetch(value);
  }

  Shapes shapes_;
  NodeMap<Home> homes_;
  std::vector<const Node*> pending_;
  uint32_t phase_ = 0;
  bool in_phase_ = false;
  bool barrier_pending_ = false;
};

}  // namespace

Kernel cut_phases(const Kernel& kernel) {
  return has_operation(kernel, Op::barrier) ? PhaseCutter(kernel).run() : SinglePhase(kernel).run();
}

}  // namespace lanewise::cpu::lane
