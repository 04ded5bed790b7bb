// In `for (i = start + id; i < end; i += step)` lanes may leave at different turns, though nearly all turns are the
// same for all. So the first loop counts `start` alone, while even the highest id passes. The loop as it was follows.
#include <algorithm>
#include <unordered_map>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/lane/value.h"
#include "back/cpu/opt/counted_loop.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::lane {
namespace {

// In nodes.
constexpr uint32_t largest_split_loop = 600;
constexpr uint32_t splitting_budget = 2400;
constexpr uint32_t deepest_sum = 8;
constexpr uint64_t widest_spread = 1 << 20;

// A factor times a value that differs within the tile, and has small bounds.
struct Offset {
  const Node* value = nullptr;
  uint64_t factor = 1;
};

struct Split {
  CountedLoop counted;
  std::vector<Offset> offsets;  // the counter's first value is their sum, plus something that is the same for the tile
  uint64_t spread = 0;          // the most that they add
};

class StridedLoopSplitter : public Rewriter {
 public:
  explicit StridedLoopSplitter(const Kernel& old) : Rewriter(old), shapes_(old) {
    uint32_t budget = splitting_budget;
    for_each_node(old.body, [&](const Node* node) {
      if (node->op != Op::loop) return;
      std::optional<Split> split = plan(*node);
      if (!split) return;
      uint32_t size = 0;
      for_each_node(node->bodies[0], [&](const Node*) { ++size; });
      if (size > std::min(budget, largest_split_loop)) return;
      budget -= size;
      splits_.emplace(node, std::move(*split));
    });
  }

  bool has_work() const { return !splits_.empty(); }

 private:
  bool is_tile_wide(const Node* value) const { return shapes_.spread(value) == Level::tile; }

  std::optional<Split> plan(const Node& loop) const {
    const Structure& structure = shapes_.structure();
    const std::optional<CountedLoop> counted = as_counted(loop, structure);
    if (!counted || !counted->counts_up || counted->addend < 0 || structure[&loop].has_barrier) return std::nullopt;
    // Nothing may happen before the test, as the turn at which the first loop ends begins again in the second.
    for (const Node* node : loop.bodies[0]) {
      if (node == counted->test) break;
      if (effect_of(node->op) != Effect::pure) return std::nullopt;
    }
    const Step step = counted->step_of(*counted->counter).value();
    if (step.subtracts || !is_tile_wide(step.amount) || !is_tile_wide(counted->bound())) return std::nullopt;
    if (!is_made_before(counted->bound(), loop)) return std::nullopt;
    if (conjuncts_of({counted->test->operands[0], counted->staying_side == 0}).size() != 1) return std::nullopt;
    const Nodes& staying = counted->test->bodies[counted->staying_side];
    if (staying.size() != 1 || staying[0]->target != counted->test || !staying[0]->operands.empty())
      return std::nullopt;
    if (structure.parent(counted->next_turn) != &loop) return std::nullopt;

    Split split = {.counted = *counted, .spread = static_cast<uint64_t>(counted->addend)};
    const Node* first = loop.operands[counted->counter->immediate];
    if (is_tile_wide(first) || !find_offsets({first}, split, deepest_sum) || split.spread == 0) return std::nullopt;
    return split;
  }

  bool find_offsets(Offset term, Split& split, uint32_t depth) const {
    const auto [value, factor] = term;
    if (is_tile_wide(value)) return true;
    if (value->range.high * factor < widest_spread) {
      split.offsets.push_back(term);
      split.spread += value->range.high * factor;
      return true;
    }
    if (depth == 0) return false;
    if (value->op == Op::mul && value->operands[1]->is_constant()) {
      const uint64_t product = factor * value->operands[1]->immediate;
      return product < widest_spread && find_offsets({value->operands[0], product}, split, depth - 1);
    }
    return value->op == Op::add && find_offsets({value->operands[0], factor}, split, depth - 1) &&
           find_offsets({value->operands[1], factor}, split, depth - 1);
  }

  Value copy(const Node* value) { return {build_, copy_of(value)}; }

  // The sum that find_offsets() took apart, without them.
  Value tile_part(Offset term) {
    const auto [value, factor] = term;
    if (is_tile_wide(value)) return copy(value) * factor;
    if (value->range.high * factor < widest_spread) return {build_, build_.u32(0)};
    if (value->op == Op::mul) return tile_part({value->operands[0], factor * value->operands[1]->immediate});
    return tile_part({value->operands[0], factor}) + tile_part({value->operands[1], factor});
  }

  void rewrite(const Node& node) override {
    const auto found = splits_.find(&node);
    if (found == splits_.end() || is_in_rest_) return Rewriter::rewrite(node);
    const Split& split = found->second;
    const size_t counter = split.counted.counter->immediate;
    Value offset(build_, build_.u32(0));
    for (const Offset& term : split.offsets) offset = offset + copy(term.value) * term.factor;

    Nodes parameters = copies_of(node.operands);
    parameters[counter] = tile_part({node.operands[counter]}).node();
    parameters = build_.block(types_of(parameters), [&](Node* done) {
      build_.loop(parameters, [&](Node* label) { fill_common_turn(node, split, offset, label, done); });
    });
    if (!build_.reachable()) return;

    parameters[counter] = (offset.with(parameters[counter]) + offset).node();
    is_in_rest_ = true;
    build_.loop(parameters, [&](Node* label) {
      bind_outputs(node, label->outputs);
      body_filler(node, 0)(label);
    });
    is_in_rest_ = false;
  }

  void fill_common_turn(const Node& loop, const Split& split, Value offset, Node* label, Node* done) {
    const CountedLoop& counted = split.counted;
    const size_t counter = counted.counter->immediate;
    const Value start = offset.with(label->outputs[counter]);
    // Where the bound is too low to take the spread from, the limit is the least number, which nothing is below.
    const uint64_t margin = split.spread - (counted.order.is_strict ? 0 : 1);
    const bool is_signed = counted.order.is_signed;
    const uint64_t least = is_signed ? uint64_t{1} << 31 : 0;
    const Value limit = apply(is_signed ? Op::smax : Op::umax, copy(counted.bound()), least + margin) - margin;
    const Value all_pass = is_signed ? signed_less(start, limit) : start < limit;
    build_.branch(all_pass.node(), {}, [](Node*) {}, [&](Node*) { build_.exit(done, label->outputs); });
    if (!build_.reachable()) return;

    // After the test, where `start` has bounds.
    Nodes parameters = label->outputs;
    parameters[counter] = (start + offset).node();
    bind_outputs(loop, parameters);
    bind(&loop, label);
    const Nodes& body = loop.bodies[0];
    const auto test = std::ranges::find(body, counted.test);
    rewrite_body({body.begin(), test});
    rewrite_body({std::next(test), std::prev(body.end())});
    if (!build_.reachable()) return;
    Nodes next = copies_of(counted.next_turn->operands);
    next[counter] = (start + copy(counted.step_of(*counted.counter).value().amount)).node();
    build_.exit(label, std::move(next));
  }

  Shapes shapes_;
  std::unordered_map<const Node*, Split> splits_;
  bool is_in_rest_ = false;
};

}  // namespace

std::optional<Kernel> split_strided_loops(const Kernel& kernel) {
  if (!has_operation(kernel, Op::loop)) return std::nullopt;
  StridedLoopSplitter splitter(kernel);
  if (!splitter.has_work()) return std::nullopt;
  return splitter.run();
}

}  // namespace lanewise::cpu::lane
