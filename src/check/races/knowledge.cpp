#include "check/races/knowledge.h"

#include <algorithm>
#include <utility>

namespace lanewise::check {

Knowledge::Node Knowledge::fact(Tick group_start, uint32_t subgroup, Stamp stamp) {
  if (stamp.lanes == 0) return nothing;
  entries_.push_back({stamp, group_start, {subgroup}});
  return entries_.size() - 1;
}

Knowledge::Node Knowledge::join(Node a, Node b) {
  if (a < b) std::swap(a, b);
  const Entry& later = entries_[a];
  const bool holds_other = later.stamp.lanes == 0 && (later.parts[0] == b || later.parts[1] == b);
  if (b == nothing || a == b || holds_other) return a;
  // The lanes of a subgroup often make the same join in turn.
  if (entries_.back().stamp.lanes != 0 || entries_.back().parts != std::array{a, b}) {
    entries_.push_back({{0, std::max(later.stamp.before, entries_[b].stamp.before)}, 0, {a, b}});
  }
  return entries_.size() - 1;
}

void Knowledge::shrink_to(size_t size) {
  entries_.resize(size);
  for (Search& search : searches_) {
    if (search.root >= size) search.root = nothing;
  }
}

void Knowledge::meet(Search& search, Node node) const {
  if (std::exchange(search.visits[node], search.number) != search.number)
    search.frontier.emplace(entries_[node].stamp.before, node);
}

bool Knowledge::covers(size_t which, Node known, uint32_t subgroup, uint32_t lane, Tick tick) {
  if (entries_[known].stamp.before <= tick) return false;
  Search& search = searches_[which];
  if (search.root != known) {
    search.root = known;
    ++search.number;
    search.visits.resize(std::max(search.visits.size(), entries_.size()));
    search.frontier = {};
    search.facts.clear();
    meet(search, known);
  }
  const auto is_answer = [&](const Entry& fact) {
    return fact.parts[0] == subgroup && fact.group_start <= tick && fact.stamp.covers(lane, tick);
  };
  for (auto next = search.facts.upper_bound({subgroup, tick}); next != search.facts.end(); ++next) {
    const Entry& fact = entries_[next->second];
    if (is_answer(fact)) return true;
    if (fact.parts[0] != subgroup || fact.group_start > tick) break;
  }
  while (!search.frontier.empty() && search.frontier.top().first > tick) {
    const Node node = search.frontier.top().second;
    search.frontier.pop();
    const Entry& entry = entries_[node];
    if (entry.stamp.lanes == 0) {
      for (const Node part : entry.parts) meet(search, part);
      continue;
    }
    search.facts.emplace(std::pair(entry.parts[0], entry.stamp.before), node);
    if (is_answer(entry)) return true;
  }
  return false;
}

}  // namespace lanewise::check
