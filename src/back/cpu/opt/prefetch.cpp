// A CPU fetches ahead along a few streams, within a page. A workgroup of eight rows that marches through the planes of
// a volume starts sixteen streams at each step, and leaves them after two cache lines.
#include <set>
#include <unordered_map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/counted_loop.h"
#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

constexpr uint32_t deepest_address = 16;

class Prefetcher : public Rewriter {
 public:
  explicit Prefetcher(const Kernel& old) : Rewriter(old), structure_(old) {}

 private:
  using Copies = std::unordered_map<const Node*, Node*>;

  // What a value will be at the next turn of the loop or, outside any, for the next tile.
  Node* next_value(const Node* value, const std::optional<CountedLoop>& loop, Copies& copies, uint32_t depth) {
    if (value->op == Op::tile && value->immediate == 0 && !loop) {
      return build_.binary(Op::add, copy_of(value), build_.u32(1));
    }
    if (value->op == Op::output && loop && value->target == loop->counter->target) {
      if (const std::optional<Step> step = loop->step_of(*value)) {
        return build_.binary(step->subtracts ? Op::sub : Op::add, copy_of(value), copy_of(step->amount));
      }
    }
    if (value->invariant || depth == 0 || effect_of(value->op) != Effect::pure) return copy_of(value);
    if (const auto found = copies.find(value); found != copies.end()) return found->second;
    Nodes operands;
    for (const Node* operand : value->operands) operands.push_back(next_value(operand, loop, copies, depth - 1));
    return copies[value] = build_.copy(*value, std::move(operands));
  }

  void prefetch_for(const Node& access) {
    const Node* around = structure_.parent(&access);
    while (around != nullptr && around->op != Op::loop) around = structure_.parent(around);
    const std::optional<CountedLoop> loop = around != nullptr ? as_counted(*around, structure_) : std::nullopt;
    if (around != nullptr && (!loop || !structure_[around].has_barrier)) return;
    const Node* offset = access.operands[Access::offset];
    if (!asked_.emplace(offset->id, access.operands[Access::slot]->id, access.immediate / cache_line_bytes).second)
      return;

    Copies copies;
    Node* next = next_value(offset, loop, copies, deepest_address);
    if (next == copy_of(offset)) return;
    build_.make(Op::prefetch, Type::none, {next, build_.boolean(true), copy_of(access.operands[Access::slot])},
                access.immediate);
  }

  void rewrite(const Node& node) override {
    if (node.is_access() && old_.space_of(node) == Space::buffer) prefetch_for(node);
    Rewriter::rewrite(node);
  }

  Structure structure_;
  std::set<std::tuple<uint32_t, uint32_t, uint64_t>> asked_;
};

}  // namespace

std::optional<Kernel> add_prefetches(const Kernel& kernel) {
  const bool has_barrier = any_node(kernel.body, [](const Node* node) { return node->op == Op::barrier; });
  if (!has_barrier || kernel.workgroup_size[1] * kernel.workgroup_size[2] == 1) return std::nullopt;
  return Prefetcher(kernel).run();
}

}  // namespace lanewise::cpu::lane
