// Several slices at once hide the latency of a serial loop and share its scalar work. They cost registers, compile
// time and, where lanes leave a loop one by one, idle lanes.
#include <algorithm>
#include <bit>
#include <utility>

#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::lane {
namespace {

constexpr uint32_t most_slices = 4;
constexpr uint32_t most_divergent_slices = 2;
constexpr uint32_t widest_batch = 64;
// In vector instructions, for all slices together.
constexpr uint32_t code_budget = 1600;
// Between barriers there is no latency to hide, and slices only share the scalar work.
constexpr uint32_t code_budget_without_loops = 640;

class Survey {
 public:
  explicit Survey(const Kernel& kernel) : shapes_(kernel), seen_in_(kernel) {
    for_each_node(kernel.body, [&](const Node* node) {
      if (node->bodies.empty()) {
        code_size += size_of(*node, kernel.placement.slice_width);
      } else if (node->op == Op::loop && !shapes_.structure()[node].has_loop) {
        visit_inner_loop(*node);
      }
    });
  }

  bool gains_from_slices() const { return has_serial_loop || shapes_.structure().has_barrier(); }

  uint32_t code_size = 0;
  uint32_t registers = 1;        // at the fullest point of any inner loop
  bool has_serial_loop = false;  // in which each turn waits for the last one's vectors
  bool has_divergent_loop = false;

 private:
  bool varies(const Node* value) const { return value->type != Type::none && !shapes_[value].has_base(); }

  uint32_t size_of(const Node& node, uint32_t lanes) const {
    if (!varies(&node) && std::ranges::none_of(node.operands, [&](const Node* x) { return varies(x); })) return 0;
    if (!node.is_access()) return 1;
    // The farther apart its lanes lie, the more pieces an access is moved in.
    const Shape& offset = shapes_[node.operands[Access::offset]];
    const auto reach = static_cast<uint32_t>(std::abs(sign_extend(offset.offset(lanes - 1), Type::i32)));
    return std::min(2 + reach / (4 * lanes), 2 * lanes);
  }

  // Counts backwards through the body as if it were straight.
  void visit_inner_loop(const Node& loop) {
    const bool carries_vectors = std::ranges::any_of(loop.outputs, [&](const Node* output) { return varies(output); });
    const bool has_barrier = shapes_.structure()[&loop].has_barrier;
    has_serial_loop |= carries_vectors && !has_barrier;
    Nodes order;
    for_each_node(loop.bodies[0], [&](Node* node) {
      order.push_back(node);
      has_divergent_loop |= node->op == Op::branch && shapes_.diverges(node) && shapes_.structure()[node].escapes;
    });
    // What crosses a barrier waits in memory.
    if (has_barrier) return;
    uint32_t live = 0;
    const auto weight = [](const Node* value) {
      return value->type == Type::boolean ? 0 : byte_size(value->type) > 4 ? 2 : 1;
    };
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      if (seen_in_[*node] == &loop) live -= weight(*node);
      for (const Node* operand : (*node)->operands) {
        if (varies(operand) && std::exchange(seen_in_[operand], &loop) != &loop) live += weight(operand);
      }
      registers = std::max(registers, live);
    }
  }

  Shapes shapes_;
  NodeMap<const Node*> seen_in_;
};

}  // namespace

uint32_t choose_width(const Kernel& kernel, const Machine& machine) {
  if (kernel.subgroup_size != 0) return kernel.subgroup_size;
  Kernel placed = place(kernel, machine, machine.lanes());
  if (std::optional<Kernel> ahead = read_ahead(placed)) placed = std::move(*ahead);
  const Survey survey(placed);
  if (!survey.gains_from_slices()) return machine.lanes();
  const uint32_t budget = survey.has_serial_loop ? code_budget : code_budget_without_loops;
  const uint32_t slices = std::min({survey.has_divergent_loop ? most_divergent_slices : most_slices,
                                    machine.vector_registers / survey.registers, budget / (survey.code_size + 1)});
  return std::min(widest_batch, machine.lanes() * std::bit_floor(std::max(slices, 1U)));
}

}  // namespace lanewise::cpu::lane
