// In `x = a[id - 1]; barrier(); a[id] += x`, the barrier only keeps writes behind reads. Taking the batches from the
// last to the first does that too, and then x stays in a register.
#include <algorithm>
#include <map>
#include <set>

#include "back/cpu/lane/rewriter.h"
#include "back/cpu/opt/batch_ranges.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/structure.h"

namespace lanewise::cpu::lane {
namespace {

// A stretch of shared memory.
struct Hull {
  int64_t start = INT64_MAX;
  int64_t end = INT64_MIN;

  void cover(const Hull& other) { *this = {std::min(start, other.start), std::max(end, other.end)}; }
  bool meets(const Hull& other) const { return start < other.end && other.start < end; }
};

class PhaseJoiner : public Rewriter {
 public:
  explicit PhaseJoiner(const Kernel& old) : Rewriter(old), structure_(old) {
    choose(old.body);
    for_each_node(old.body, [&](const Node* node) {
      for (const Nodes& body : node->bodies) choose(body);
    });
  }

  bool has_work() const { return !pairs_.empty(); }

 private:
  struct Pair {
    const Node* writer = nullptr;
    BatchRun run;
  };

  void choose(const Nodes& body) {
    for (size_t index = 0; index + 1 < body.size(); ++index) {
      const Node& reader = *body[index];
      const Node& writer = *body[index + 1];
      if (!is_plain_phase(reader, false) || !is_plain_phase(writer, true) || !hands_over(reader, writer)) continue;
      for (const bool descends : {false, true}) {
        BatchRun run = BatchRun::of(reader);
        run.descends = descends;
        if (!reads_come_first(reader, writer, run)) continue;
        pairs_[&reader] = {&writer, run};
        joined_writers_.insert(&writer);
        ++index;
        break;
      }
    }
  }

  // Buffers are left out, as they stream best upwards.
  bool is_plain_phase(const Node& phase, bool may_write) const {
    const auto is_other = [&](const Node* node) {
      switch (node->op) {
        case Op::load: return node->is_volatile || old_.space_of(*node) == Space::buffer;
        case Op::store: return !may_write || node->is_volatile || old_.space_of(*node) != Space::shared;
        case Op::save:
        case Op::restore: return !old_.saved[node->immediate].per_batch;
        case Op::loop: return true;
        default: return effect_of(node->op) == Effect::reads || effect_of(node->op) == Effect::writes;
      }
    };
    return phase.op == Op::batches && !structure_[&phase].escapes && !any_node(phase.bodies[0], is_other);
  }

  static bool hands_over(const Node& reader, const Node& writer) {
    return any_node(reader.bodies[0], [&](const Node* save) {
      return save->op == Op::save && any_node(writer.bodies[0], [&](const Node* node) {
               return node->op == Op::restore && node->immediate == save->immediate;
             });
    });
  }

  Hull reach_of(const Node& phase, Op kind, BatchRanges& ranges) const {
    Hull hull;
    for_each_node(phase.bodies[0], [&](const Node* node) {
      if (node->op != kind || old_.space_of(*node) != Space::shared) return;
      const Range offsets = ranges[node->operands[Access::offset]];
      const int64_t displacement = sign_extend(node->immediate, Type::i32);
      const int64_t last = static_cast<int64_t>(offsets.high) + displacement;
      const int64_t first = last > UINT32_MAX ? 0 : static_cast<int64_t>(offsets.low) + displacement;
      const int64_t region = old_.region(node->region).shared_start;
      hull.cover({region + first, region + last + byte_size(accessed_type(*node))});
    });
    return hull;
  }

  // Whether, in this order, no batch reads what one before it has written.
  bool reads_come_first(const Node& reader, const Node& writer, BatchRun run) const {
    Hull written;
    for (uint32_t step = 0; step < run.end - run.first; ++step) {
      BatchRanges ranges(run.descends ? run.end - 1 - step : run.first + step);
      if (reach_of(reader, Op::load, ranges).meets(written)) return false;
      written.cover(reach_of(writer, Op::store, ranges));
    }
    return true;
  }

  void rewrite(const Node& node) override {
    if (const auto found = pairs_.find(&node); found != pairs_.end()) return rewrite_pair(node, found->second);
    if (joined_writers_.contains(&node)) return;
    if (node.op == Op::restore && at_hand_.contains(node.immediate)) return bind(&node, at_hand_[node.immediate]);
    if (node.op == Op::save) {
      at_hand_.erase(node.immediate);
      if (pairs_.contains(structure_.parent(&node))) at_hand_[node.immediate] = copy_of(node.operands[0]);
    }
    Rewriter::rewrite(node);
  }

  void rewrite_pair(const Node& reader, const Pair& pair) {
    build_.batches(pair.run, [&] {
      rewrite_body(reader.bodies[0]);
      rewrite_body(pair.writer->bodies[0]);
    });
    at_hand_.clear();
  }

  Structure structure_;
  std::map<const Node*, Pair> pairs_;  // by the phase that reads
  std::set<const Node*> joined_writers_;
  std::map<uint64_t, Node*> at_hand_;  // what the reading phase has saved
};

}  // namespace

std::optional<Kernel> join_phases(const Kernel& kernel) {
  if (kernel.shared_bytes == 0) return std::nullopt;
  PhaseJoiner joiner(kernel);
  if (!joiner.has_work()) return std::nullopt;
  return joiner.run();
}

}  // namespace lanewise::cpu::lane
