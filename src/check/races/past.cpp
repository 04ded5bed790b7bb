#include "check/races/past.h"

#include <algorithm>

#include "check/races/shadow_memory.h"

namespace lanewise::check {
namespace {

bool is_in_calls(const reference::Subgroup& subgroup, const std::vector<uint32_t>& calls) {
  size_t depth = 0;
  for (const reference::Waiting& entry : subgroup.stack) {
    if (entry.is_return && (depth == calls.size() || calls[depth++] != entry.at - 1)) return false;
  }
  return depth == calls.size();
}

}  // namespace

uint32_t Sites::of(const reference::Event& event) {
  const uint32_t operation = event.program.index_of(event.operation);
  uint32_t& site = last_[operation];
  if (site != unknown && is_in_calls(event.subgroup, entries_[site].calls)) return site;
  std::pair key = {operation, event.subgroup.call_stack()};
  if (const auto known = numbers_.find(key); known != numbers_.end()) return site = known->second;
  if (entries_.size() == Record::most_sites) return unknown;
  entries_.push_back({operation, key.second});
  return site = numbers_[std::move(key)] = entries_.size() - 1;
}

void PastWorkgroups::add(Tick start, const reference::Program& program, const StageLanes* stage,
                         const symbols::Coordinates& id) {
  symbols::Coordinates number = id;
  if (stage != nullptr) {
    number = {static_cast<uint32_t>(stage_ids_.size() / program.invocations()), 0, 0};
    for (uint32_t index = 0; index < program.invocations(); ++index) {
      const symbols::Coordinates own = symbols::Invocation::of(program, stage, id, index).id;
      stage_ids_.push_back({own[0], own[1]});
    }
  }
  if (!runs_.empty()) {
    Run& last = runs_.back();
    if (last.count == 1) last.ticks_each = start - last.start;
    const symbols::Coordinates next = {last.first[0] + last.count, last.first[1], last.first[2]};
    if (number == next && start == last.start + last.count * last.ticks_each) return void(++last.count);
  }
  runs_.push_back({start, 1, number});
}

symbols::Invocation PastWorkgroups::invocation(const reference::Program& program, const StageLanes* stage, Tick tick,
                                               uint32_t local_index) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, tick, {}, &Run::start));
  symbols::Coordinates group = run.first;
  group[0] += std::min<Tick>((tick - run.start) / run.ticks_each, run.count - 1);
  symbols::Invocation found = symbols::Invocation::of(program, nullptr, group, local_index);
  if (stage == nullptr) return found;
  found.stage = stage->written.entry.stage;
  const auto [x, y] = stage_ids_[found.id[0]];
  found.id = {x, y, 0};
  return found;
}

}  // namespace lanewise::check
