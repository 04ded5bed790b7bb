// Bounds on a placed kernel's 32-bit integers over a run of tiles in one row, as formulas in another kernel.
//
// They hold in every lane, active or not, and assume nothing. A value that depends on memory has none.
#pragma once

#include <unordered_map>

#include "back/cpu/lane/value.h"
#include "back/cpu/opt/counted_loop.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::lane {

class Intervals {
 public:
  // What a value is made of.
  struct Traits {
    bool is_bounded = false;  // for a boolean: whether always() may be true of it
    bool uses_tile = false;
    bool uses_counter = false;
    bool uses_argument = false;
    bool is_periodic = false;  // goes through a remainder or a mask
    bool is_loose = false;     // its bounds may be far wider than its values
    uint8_t depth = 0;

    // Moves across the dispatch as a coordinate does, so that a test of it tends to fail only at an edge.
    bool is_position() const { return is_bounded && uses_tile && !is_periodic; }
  };

  // Gives the copy, in the kernel of `build`, of a node in the prologue.
  using CopyInvariant = std::function<Node*(const Node*)>;

  Intervals(const Kernel& kernel, const Shapes& shapes, Builder& build, CopyInvariant copy_invariant);

  // To be called for each node of the body in program order.
  void visit(const Node& node);
  // To be called where lanes have passed the test. From there on, the loop's counters have bounds.
  void enter(const CountedLoop& loop);

  Traits traits(const Node* value) const;
  // These give a boolean. If it is true, the claim holds throughout the run.
  Value always(Literal literal, uint32_t depth = 0);
  Value always(const Order& order);
  Value never_negative(const Node* value) { return natural(value).ok; }
  Value never_passes(const CountedLoop& loop);

 private:
  // If `ok`, the value equals some integer from `low` to `high`, modulo 2^32. Both are smaller than 2^bits in size,
  // so sums and products can be exact in 64 bits, and wrapping needs a check only where it would show.
  struct Interval {
    Value low;
    Value high;
    Value ok;
    uint32_t bits = 0;
  };

  Value number(int64_t value) { return {build_, build_.constant(Type::i64, value)}; }
  Value truth(bool value) { return {build_, build_.boolean(value)}; }
  Interval exactly(int64_t low, int64_t high);
  Interval of(const Node* value);
  Interval read_as(const Node* value, bool is_signed);
  Interval fitted(Interval interval, bool is_signed);
  Interval natural(const Node* value);

  Interval compute(const Node& node);
  Interval of_tile(uint64_t axis);
  Interval sum(Interval a, Interval b);
  Interval negated(const Interval& a);
  Interval product(Interval a, Interval b);
  Interval quotient(const Interval& a, const Interval& b);
  Interval remainder(const Interval& a, const Interval& b);
  Interval shifted(const Node& node);
  Interval masked(const Node& node);
  Interval mixed(const Node& node);

  Interval step_of(const CountedLoop& loop, const Node& parameter);
  Interval first_tested(const CountedLoop& loop);
  Value room_of(const CountedLoop& loop);
  Interval turns_of(const CountedLoop& loop);
  Interval of_counter(const Node& parameter);

  const Shapes& shapes_;
  Builder& build_;
  CopyInvariant copy_invariant_;
  NodeMap<Traits> traits_;
  std::unordered_map<const Node*, Interval> intervals_;
  std::unordered_map<const Node*, CountedLoop> loops_;
};

}  // namespace lanewise::cpu::lane
