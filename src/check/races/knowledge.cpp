#include "check/races/knowledge.h"

#include <algorithm>
#include <utility>

namespace lanewise::check {

// The lanes of a subgroup, and the two scopes of one lane, often make the same node in turn.
Knowledge::Node Knowledge::add(const Entry& entry) {
  constexpr size_t recent = 4;
  for (size_t node = entries_.size() - 1; node != nothing && node + recent >= entries_.size(); --node) {
    if (entries_[node] == entry) return node;
  }
  entries_.push_back(entry);
  return entries_.size() - 1;
}

Knowledge::Node Knowledge::fact(Tick group_start, uint32_t subgroup, Stamp stamp) {
  return stamp.lanes != 0 ? add({stamp, group_start, {subgroup}}) : nothing;
}

Knowledge::Node Knowledge::join(Node a, Node b) {
  if (a < b) std::swap(a, b);
  if (b == nothing || a == b) return a;
  const Entry& later = entries_[a];
  const bool holds_other = !later.is_fact() && (later.parts[0] == b || later.parts[1] == b);
  if (holds_other) return a;
  return add({{0, std::max(later.stamp.before, entries_[b].stamp.before)}, 0, {a, b}});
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

// A join is later than its parts, so going from the latest down meets each node once.
bool Knowledge::holds(Node whole, Node part, size_t effort) const {
  std::priority_queue<Node> open;
  open.push(whole);
  for (Node last = nothing; !open.empty() && open.top() > part && effort != 0; --effort) {
    const Node node = open.top();
    open.pop();
    if (std::exchange(last, node) == node || entries_[node].is_fact()) continue;
    for (const Node each : entries_[node].parts) {
      if (each == part) return true;
      if (each > part) open.push(each);
    }
  }
  return false;
}

// Finding out whether the search can go on costs no more than starting it again would.
void Knowledge::move_root(Search& search, Node root) const {
  search.visits.resize(std::max(search.visits.size(), entries_.size()));
  if (search.root == nothing || !holds(root, search.root, search.effort)) {
    ++search.number;
    search.effort = 0;
    search.frontier = {};
    search.facts.clear();
  }
  meet(search, search.root = root);
}

bool Knowledge::plainly_covers(Node known, uint32_t subgroup, uint32_t lane, Tick tick) const {
  std::array<Node, 16> open = {known};
  for (size_t next = 0, count = 1; next < count; ++next) {
    const Entry& entry = entries_[open[next]];
    if (entry.covers(subgroup, lane, tick)) return true;
    if (entry.is_fact() || entry.stamp.before <= tick || count + 2 > open.size()) continue;
    for (const Node part : entry.parts) open[count++] = part;
  }
  return false;
}

bool Knowledge::covers(size_t which, Node known, uint32_t subgroup, uint32_t lane, Tick tick) {
  if (entries_[known].stamp.before <= tick) return false;
  Search& search = searches_[which];
  if (search.root != known) move_root(search, known);
  for (auto next = search.facts.upper_bound({subgroup, tick}); next != search.facts.end(); ++next) {
    const Entry& fact = entries_[next->second];
    if (fact.covers(subgroup, lane, tick)) return true;
    if (fact.parts[0] != subgroup || fact.group_start > tick) break;
  }
  while (!search.frontier.empty() && search.frontier.top().first > tick) {
    const Node node = search.frontier.top().second;
    search.frontier.pop();
    const Entry& entry = entries_[node];
    ++search.effort;
    if (!entry.is_fact()) {
      for (const Node part : entry.parts) meet(search, part);
      continue;
    }
    search.facts.emplace(std::pair(entry.parts[0], entry.stamp.before), node);
    if (entry.covers(subgroup, lane, tick)) return true;
  }
  return false;
}

}  // namespace lanewise::check
