// Happens-before for one class of memory, as the running workgroup sees it.
//
// Nearly all that an invocation knows comes from barriers, and fits a stamp for each subgroup. The rest is Knowledge.
#pragma once

#include <unordered_map>

#include "check/races/knowledge.h"
#include "check/races/memory_facts.h"

namespace lanewise::check {

class Ordering {
 public:
  using Mask = reference::Mask;

  // An atomic of one invocation, at a place that no other memory has.
  struct Atomic {
    uint64_t place = 0;
    uint32_t invocation = 0;
    Reach scope = Reach::device;
  };

  Ordering(const reference::Program& program, bool has_atomics);

  void start_workgroup(Tick now);

  // Whether another invocation's access happens before what one of the running workgroup does now. Where a wrong no
  // does little harm, the answer need not be thorough.
  bool precedes(uint32_t other, Tick tick, uint32_t invocation, bool is_thorough = true) {
    if (tick >= last_release_) return false;
    return (tick >= group_start_ && tick < known_to_all_) || precedes_in_part(other, tick, invocation, is_thorough);
  }

  // What is known without asking, for the lanes of one subgroup: the workgroup's accesses before the first tick precede
  // theirs, and nobody else's from the second on.
  struct Horizon {
    Tick all_before = 0;
    Tick none_from = 0;
  };
  Horizon horizon(uint32_t subgroup) const {
    const Subgroup& own = subgroups_[subgroup];
    const bool knows_more = known_to_group_ != Knowledge::nothing || own.with_knowledge != 0;
    return {known_to_all_, knows_more ? last_release_ : std::max(last_barrier_, own.known_to_team.before)};
  }

  // A fence. With `is_for_atomics`, atomics that follow it release too, and otherwise only a barrier passes it on.
  void release(uint32_t subgroup, Mask lanes, Reach scope, Tick now, bool is_for_atomics);
  void acquire(uint32_t subgroup, Mask lanes, Reach scope);
  void pass_subgroup_barrier(uint32_t subgroup, Mask lanes);
  // Each subgroup's last access had the tick that is given for it.
  void pass_workgroup_barrier(std::span<const Tick> last_accesses, Tick now);

  void read_atomically(const Atomic& atomic, bool acquires);
  // `released` is the tick, if it has release semantics itself. An update carries on what was released there before.
  void write_atomically(const Atomic& atomic, std::optional<Tick> released, bool is_update);

 private:
  using Node = Knowledge::Node;

  // What is passed on within a workgroup, and what beyond it too.
  using ByScope = std::array<Node, 2>;

  struct Invocation {
    Node acquired = Knowledge::nothing;
    ByScope pending = {};                // read by atomics, for the next fence to acquire
    ByScope fenced = {};                 // for the next atomic to release, but for its own accesses
    std::array<Tick, 2> fenced_at = {};  // of those, until they are added
  };

  struct Subgroup {
    Mask present = 0;
    Stamp known_to_group = {};
    Stamp known_to_team = {};  // to its own lanes
    Stamp fenced_for_group = {};
    Stamp fenced_for_team = {};
    Mask with_knowledge = 0;  // the lanes whose Invocation is not empty
  };

  struct Released {
    ByScope known = {};
    Tick group_start = 0;
  };

  bool precedes_in_part(uint32_t other, Tick tick, uint32_t invocation, bool is_thorough);
  Invocation& edit(uint32_t invocation);
  Node fact(uint32_t subgroup, Stamp stamp) { return knowledge_.fact(group_start_, subgroup, stamp); }
  void add(Node& known, Node more) { known = knowledge_.join(known, more); }
  void widen(uint32_t subgroup, Stamp& stamp, Stamp more, Node& overflow);
  Node group_knowledge();
  Node knowledge_of(uint32_t invocation);

  uint32_t lane_bits_;
  bool has_atomics_;
  Knowledge knowledge_;
  std::unordered_map<uint64_t, Released> released_;
  Tick last_release_ = 0;

  Tick group_start_ = 0;
  Tick known_to_all_ = 0;
  Tick last_barrier_ = 0;
  std::vector<Subgroup> subgroups_;
  std::vector<Invocation> invocations_;
  Node known_to_group_ = Knowledge::nothing;
  Node fenced_for_group_ = Knowledge::nothing;
  std::optional<Node> whole_group_knowledge_;
  size_t lasting_nodes_ = 1;
};

}  // namespace lanewise::check
