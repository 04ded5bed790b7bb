// A CPU fetches ahead along a few streams, within a page. A workgroup of eight rows that marches through the planes of
// a volume starts sixteen streams at each step, and leaves them after two cache lines.
#include <set>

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
  // What a value will be at the next turn of the loop or, outside any, for the next tile.
  Node* next_value(const Node* value, const std::optional<CountedLoop>& loop) {
    const auto instead = [&](const Node* source) -> Node* {
      if (!loop) {
        const bool is_tile_x = source->op == Op::tile && source->immediate == 0;
        return is_tile_x ? build_.binary(Op::add, copy_of(source), build_.u32(1)) : nullptr;
      }
      const bool is_parameter = source->op == Op::output && source->target == loop->counter->target;
      const std::optional<Step> step = is_parameter ? loop->step_of(*source) : std::nullopt;
      return step ? build_.binary(step->subtracts ? Op::sub : Op::add, copy_of(source), copy_of(step->amount))
                  : nullptr;
    };
    return copy_with(value, instead, deepest_address);
  }

  void prefetch_for(const Node& access) {
    const Node* around = structure_.parent(&access);
    while (around != nullptr && around->op != Op::loop) around = structure_.parent(around);
    const std::optional<CountedLoop> loop = around != nullptr ? as_counted(*around, structure_) : std::nullopt;
    if (around != nullptr && (!loop || !structure_[around].has_barrier)) return;
    const Node* offset = access.operands[Access::offset];
    if (!asked_.emplace(offset->id, access.operands[Access::slot]->id, access.immediate / cache_line_bytes).second)
      return;

    Node* next = next_value(offset, loop);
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
  const bool is_one_row = kernel.workgroup_size[1] * kernel.workgroup_size[2] == 1;
  if (is_one_row || !has_operation(kernel, Op::barrier)) return std::nullopt;
  return Prefetcher(kernel).run();
}

}  // namespace lanewise::cpu::lane
