#include "check/races/ordering.h"

#include <algorithm>

#include "back/reference/context.h"
#include "back/reference/numbers.h"

namespace lanewise::check {
namespace {

using reference::lane_bit;
using reference::Lanes;

constexpr size_t near = 0;
constexpr size_t far = 1;

size_t scopes_within(Reach scope) { return scope == Reach::device ? 2 : scope == Reach::invocation ? 0 : 1; }

}  // namespace

Ordering::Ordering(const reference::Program& program, bool has_atomics)
    : lane_bits_(std::countr_zero(program.subgroup_size)),
      has_atomics_(has_atomics),
      invocations_(program.invocations()) {
  for (uint32_t first = 0; first < program.invocations(); first += program.subgroup_size) {
    subgroups_.push_back({reference::low_bits(std::min(program.subgroup_size, program.invocations() - first))});
  }
}

void Ordering::start_workgroup(Tick now) {
  group_start_ = known_to_all_ = now;
  last_barrier_ = 0;
  for (uint32_t index = 0; index < subgroups_.size(); ++index) {
    for (const uint32_t lane : Lanes(subgroups_[index].with_knowledge)) invocations_[(index << lane_bits_) + lane] = {};
    subgroups_[index] = {subgroups_[index].present};
  }
  known_to_group_ = fenced_for_group_ = Knowledge::nothing;
  whole_group_knowledge_.reset();
  knowledge_.shrink_to(lasting_nodes_);
}

bool Ordering::precedes_in_part(uint32_t other, Tick tick, uint32_t invocation, bool is_thorough) {
  const uint32_t subgroup = other >> lane_bits_;
  const uint32_t lane = other - (subgroup << lane_bits_);
  if (tick >= group_start_) {
    const Subgroup& theirs = subgroups_[subgroup];
    if (theirs.known_to_group.covers(lane, tick)) return true;
    const bool is_in_team = invocation >> lane_bits_ == subgroup &&
                            reference::has_lane(theirs.known_to_team.lanes, invocation - (subgroup << lane_bits_));
    if (is_in_team && theirs.known_to_team.covers(lane, tick)) return true;
  }
  if (!is_thorough) {
    return knowledge_.plainly_covers(known_to_group_, subgroup, lane, tick) ||
           knowledge_.plainly_covers(invocations_[invocation].acquired, subgroup, lane, tick);
  }
  return knowledge_.covers(0, known_to_group_, subgroup, lane, tick) ||
         knowledge_.covers(1, invocations_[invocation].acquired, subgroup, lane, tick);
}

Ordering::Invocation& Ordering::edit(uint32_t invocation) {
  subgroups_[invocation >> lane_bits_].with_knowledge |= lane_bit(invocation & reference::low_bits(lane_bits_));
  return invocations_[invocation];
}

inline void Ordering::widen(uint32_t subgroup, Stamp& stamp, Stamp more, Node& overflow) {
  if (stamp.covers(more)) return;
  if (!more.covers(stamp)) add(overflow, fact(subgroup, stamp));
  stamp = more;
}

Ordering::Node Ordering::group_knowledge() {
  if (whole_group_knowledge_) return *whole_group_knowledge_;
  Node all = known_to_group_;
  for (uint32_t index = 0; index < subgroups_.size(); ++index) add(all, fact(index, subgroups_[index].known_to_group));
  return whole_group_knowledge_.emplace(all);
}

// Without its own accesses.
Ordering::Node Ordering::knowledge_of(uint32_t invocation) {
  const uint32_t subgroup = invocation >> lane_bits_;
  const Stamp team = subgroups_[subgroup].known_to_team;
  Node all = knowledge_.join(group_knowledge(), invocations_[invocation].acquired);
  if (reference::has_lane(team.lanes, invocation - (subgroup << lane_bits_))) add(all, fact(subgroup, team));
  return all;
}

void Ordering::release(uint32_t subgroup, Mask lanes, Reach scope, Tick now, bool is_for_atomics) {
  if (scope == Reach::invocation) return;
  last_release_ = now;
  Subgroup& own = subgroups_[subgroup];
  const uint32_t first = subgroup << lane_bits_;
  own.fenced_for_team = {lanes, now};
  if (scope >= Reach::workgroup) {
    if ((own.known_to_team.lanes & lanes) != 0)
      widen(subgroup, own.fenced_for_group, own.known_to_team, fenced_for_group_);
    widen(subgroup, own.fenced_for_group, {lanes, now}, fenced_for_group_);
    for (const uint32_t lane : Lanes(lanes & own.with_knowledge))
      add(fenced_for_group_, invocations_[first + lane].acquired);
  }
  for (const uint32_t lane : Lanes(is_for_atomics && has_atomics_ ? lanes : 0)) {
    const Node known = knowledge_of(first + lane);
    Invocation& invocation = edit(first + lane);
    std::fill_n(invocation.fenced.begin(), scopes_within(scope), known);
    std::fill_n(invocation.fenced_at.begin(), scopes_within(scope), now);
  }
}

void Ordering::acquire(uint32_t subgroup, Mask lanes, Reach scope) {
  for (const uint32_t lane : Lanes(lanes & subgroups_[subgroup].with_knowledge)) {
    Invocation& invocation = invocations_[(subgroup << lane_bits_) + lane];
    for (size_t which = 0; which < scopes_within(scope); ++which)
      add(invocation.acquired, std::exchange(invocation.pending[which], Knowledge::nothing));
  }
}

void Ordering::pass_subgroup_barrier(uint32_t subgroup, Mask lanes) {
  Subgroup& own = subgroups_[subgroup];
  const uint32_t first = subgroup << lane_bits_;
  const Stamp fenced = {own.fenced_for_team.lanes & lanes, own.fenced_for_team.before};
  if (fenced.lanes == 0) return;
  const auto tell = [&](Mask listeners, Node known) {
    for (const uint32_t lane : Lanes(known != Knowledge::nothing ? listeners : 0))
      add(edit(first + lane).acquired, known);
  };
  if (fenced.lanes != lanes || !fenced.covers(own.known_to_team)) {
    const Stamp team = std::exchange(own.known_to_team, {});
    tell(team.lanes, fact(subgroup, team));
  }
  Node shared = Knowledge::nothing;
  for (const uint32_t lane : Lanes(fenced.lanes & own.with_knowledge)) add(shared, invocations_[first + lane].acquired);
  if (fenced.lanes == lanes) {
    own.known_to_team = fenced;
  } else {
    add(shared, fact(subgroup, fenced));
  }
  tell(lanes, shared);
}

void Ordering::pass_workgroup_barrier(std::span<const Tick> last_accesses, Tick now) {
  add(known_to_group_, std::exchange(fenced_for_group_, Knowledge::nothing));
  Tick earliest = last_barrier_ = now;
  for (uint32_t index = 0; index < subgroups_.size(); ++index) {
    Subgroup& each = subgroups_[index];
    widen(index, each.known_to_group, std::exchange(each.fenced_for_group, {}), known_to_group_);
    const Tick known =
        each.known_to_group.lanes == each.present ? std::max(each.known_to_group.before, known_to_all_) : known_to_all_;
    if (last_accesses[index] >= known) earliest = std::min(earliest, known);
  }
  known_to_all_ = earliest;
  whole_group_knowledge_.reset();
}

void Ordering::read_atomically(const Atomic& atomic, bool acquires) {
  const auto found = released_.find(atomic.place);
  if (found == released_.end()) return;
  Invocation& reader = edit(atomic.invocation);
  for (size_t which = 0; which < scopes_within(atomic.scope); ++which) {
    if (which == near && found->second.group_start != group_start_) continue;
    add(acquires ? reader.acquired : reader.pending[which], found->second.known[which]);
  }
}

void Ordering::write_atomically(const Atomic& atomic, std::optional<Tick> released, bool is_update) {
  const uint32_t subgroup = atomic.invocation >> lane_bits_;
  const Mask lane = lane_bit(atomic.invocation - (subgroup << lane_bits_));
  Invocation& writer = invocations_[atomic.invocation];
  ByScope given = {};
  if (released) {
    last_release_ = *released;
    given.fill(knowledge_.join(knowledge_of(atomic.invocation), fact(subgroup, {lane, *released})));
  }
  for (size_t which = 0; !released && which < scopes_within(atomic.scope); ++which) {
    if (const Tick at = std::exchange(writer.fenced_at[which], 0))
      add(writer.fenced[which], fact(subgroup, {lane, at}));
    given[which] = writer.fenced[which];
  }
  if (given == ByScope()) {
    if (!is_update) released_.erase(atomic.place);
    return;
  }
  Released& held = released_[atomic.place];
  if (!is_update) held = {};
  if (std::exchange(held.group_start, group_start_) != group_start_) held.known[near] = Knowledge::nothing;
  for (size_t which = 0; which < scopes_within(atomic.scope); ++which) add(held.known[which], given[which]);
  if (scopes_within(atomic.scope) > far && given[far] != Knowledge::nothing) lasting_nodes_ = knowledge_.size();
}

}  // namespace lanewise::check
