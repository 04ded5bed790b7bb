// The builder folds by ranges. So it is enough to copy a phase for each run of batches in which its tests have one
// result, with that run as the range of `batch`.
#include <algorithm>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/batch_ranges.h"
#include "back/cpu/opt/passes.h"

namespace lanewise::cpu::lane {
namespace {

constexpr size_t most_runs = 3;
// In nodes: what the copies of one phase may add to it.
constexpr uint32_t copying_budget = 48;

enum class Outcome : uint8_t { never, always, mixed };

class BatchSplitter : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  using Outcomes = std::vector<Outcome>;

  static Outcome outcome_in(const Node* condition, BatchRanges& ranges) {
    const Range range = ranges[condition];
    return range.low != range.high ? Outcome::mixed : range.low != 0 ? Outcome::always : Outcome::never;
  }

  static uint32_t size_of(const Nodes& body, BatchRanges& ranges) {
    uint32_t size = 0;
    for (const Node* node : body) {
      size += effect_of(node->op) == Effect::pure || node->op == Op::exit ? 1 : 2;
      const Outcome outcome = node->op == Op::branch ? outcome_in(node->operands[0], ranges) : Outcome::mixed;
      for (size_t side = 0; side < node->bodies.size(); ++side) {
        if (outcome != (side == 0 ? Outcome::never : Outcome::always)) size += size_of(node->bodies[side], ranges);
      }
    }
    return size;
  }

  static std::vector<BatchRun> runs_of(const Node& phase) {
    const Nodes& body = phase.bodies[0];
    const BatchRun whole = BatchRun::of(phase);
    std::vector<BatchRun> runs;
    Outcomes before;
    uint32_t size = 0;
    for (uint32_t batch = whole.first; batch < whole.end && runs.size() <= most_runs; ++batch) {
      BatchRanges ranges(batch);
      Outcomes outcomes;
      for (const Node* node : body) {
        if (node->op == Op::branch) outcomes.push_back(outcome_in(node->operands[0], ranges));
      }
      if (outcomes.empty()) return {whole};
      if (std::exchange(before, outcomes) != outcomes) {
        runs.push_back({batch, batch, whole.descends});
        size += size_of(body, ranges);
      }
      ++runs.back().end;
    }
    uint32_t unsplit_size = 0;
    for_each_node(body, [&](const Node*) { unsplit_size += 2; });
    if (whole.descends) std::ranges::reverse(runs);
    return runs.size() <= most_runs && size <= unsplit_size + copying_budget ? runs : std::vector{whole};
  }

  void rewrite(const Node& node) override {
    if (node.op == Op::batch) return bind(&node, build_.make(Op::batch, Type::i32, {}, run_.immediate()));
    if (node.op != Op::batches) return Rewriter::rewrite(node);
    for (const BatchRun run : runs_of(node)) {
      run_ = run;
      if (build_.reachable()) build_.batches(run, [&] { rewrite_body(node.bodies[0]); });
    }
  }

  BatchRun run_;
};

}  // namespace

Kernel split_batches(const Kernel& kernel) { return BatchSplitter(kernel).run(); }

}  // namespace lanewise::cpu::lane
