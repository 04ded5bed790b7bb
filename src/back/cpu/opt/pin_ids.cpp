// Under `if (id.x == 0)`, id.x is 0. Addresses made from it are then the same in a whole row, and need no vector.
#include <algorithm>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/lane/value.h"
#include "back/cpu/opt/counted_loop.h"
#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

// In operations: what one value may cost to make again inside the branch.
constexpr uint32_t remaking_budget = 24;

// The local id along each axis, where it is known.
using Pins = std::array<std::optional<uint32_t>, 3>;

bool is_invocation_id(const Node* value) {
  return value->op == Op::local_id || value->op == Op::global_id || value->op == Op::local_index;
}

class IdPinner : public Rewriter {
 public:
  explicit IdPinner(const Kernel& old) : Rewriter(old), steps_(old) {
    for_each_node(old.body, [&](const Node* node) {
      if (effect_of(node->op) != Effect::pure || is_float(node->type)) return;
      uint32_t steps = 0;
      for (const Node* operand : node->operands) steps += steps_[operand];
      if (steps > 0 || is_invocation_id(node)) steps_[node] = std::min(steps + 1, remaking_budget + 1);
    });
  }

  bool has_work() const {
    return any_node(old_.body, [&](const Node* node) {
      return node->op == Op::branch && (pins_in(*node, 0) != Pins() || pins_in(*node, 1) != Pins());
    });
  }

 private:
  Pins pins_in(const Node& branch, size_t side) const {
    Pins pins = pins_;
    const std::array<uint32_t, 3>& size = old_.workgroup_size;
    for (const auto [test, truth] : conjuncts_of({branch.operands[0], side == 0})) {
      if (test->op != (truth ? Op::eq : Op::ne) || !test->operands[1]->is_constant()) continue;
      const Node* id = test->operands[0];
      auto number = static_cast<uint32_t>(test->operands[1]->immediate);
      if (id->op == Op::add && id->operands[1]->is_constant()) {
        number -= id->operands[1]->immediate;
        id = id->operands[0];
      }
      if (id->op == Op::local_id) pins[id->immediate] = number;
      if (id->op == Op::local_index) pins = {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
    }
    // These work in the lanes that are switched off too, whose ids are others.
    const auto uses_all_lanes = [](const Node* node) {
      return effect_of(node->op) == Effect::cross_lane || node->op == Op::call;
    };
    return pins != pins_ && any_node(branch.bodies[side], uses_all_lanes) ? pins_ : pins;
  }

  Value id_along(Op op, uint32_t axis) { return {build_, build_.make(op, Type::i32, {}, axis)}; }

  Value local_id(uint32_t axis) {
    if (old_.workgroup_size[axis] == 1) return {build_, build_.u32(0)};
    return pins_[axis] ? Value(build_, build_.u32(*pins_[axis])) : id_along(Op::local_id, axis);
  }

  Node* pinned(const Node& id) {
    const std::array<uint32_t, 3>& size = old_.workgroup_size;
    if (id.op == Op::local_index) return ((local_id(2) * size[1] + local_id(1)) * size[0] + local_id(0)).node();
    const auto axis = static_cast<uint32_t>(id.immediate);
    if (!pins_[axis]) return Rewriter::copy_of(&id);
    return (id.op == Op::local_id ? local_id(axis) : id_along(Op::group_id, axis) * size[axis] + local_id(axis)).node();
  }

  Node* copy_of(const Node* value) override {
    if (pins_ == Pins()) return Rewriter::copy_of(value);
    const auto instead = [&](const Node* source) -> Node* {
      if (is_invocation_id(source)) return pinned(*source);
      return steps_[source] == 0 || steps_[source] > remaking_budget ? Rewriter::copy_of(source) : nullptr;
    };
    return copy_with(value, instead, remaking_budget);
  }

  void rewrite(const Node& node) override {
    if (node.op != Op::branch) return Rewriter::rewrite(node);
    const auto arm = [&](size_t side) {
      return [&, side](Node* label) {
        const Pins outside = std::exchange(pins_, pins_in(node, side));
        body_filler(node, side)(label);
        pins_ = outside;
      };
    };
    bind_outputs(node, build_.branch(copy_of(node.operands[0]), output_types(node), arm(0), arm(1)));
  }

  NodeMap<uint32_t> steps_;  // how many operations make a value from the ids; 0 if it is not made from them
  Pins pins_;
};

}  // namespace

std::optional<Kernel> pin_ids(const Kernel& kernel) {
  // Workgroups without one may share a batch, in which such addresses would differ again.
  if (!has_operation(kernel, Op::barrier)) return std::nullopt;
  IdPinner pinner(kernel);
  if (!pinner.has_work()) return std::nullopt;
  return pinner.run();
}

}  // namespace lanewise::cpu::lane
