#include "check/barriers.h"

#include <algorithm>

#include <fmt/core.h>

namespace lanewise::check {
namespace {

using reference::Subgroup;

bool waits(const Subgroup& subgroup) { return subgroup.status == Subgroup::Status::at_barrier; }

// The same barrier in two calls of one function is two barriers.
bool waits_with(const Subgroup& subgroup, const Subgroup& other) {
  const auto same_place = [](const reference::Waiting& a, const reference::Waiting& b) { return a.at == b.at; };
  return waits(subgroup) && subgroup.next == other.next &&
         (std::ranges::equal(subgroup.stack, other.stack, same_place) || subgroup.call_stack() == other.call_stack());
}

}  // namespace

bool check_barrier(Reporter& reporter, const reference::AddressSpace& memory, const reference::Workgroup& group) {
  const reference::Program& program = *reporter.symbols.program;
  const Subgroup* first = &*std::ranges::find_if(group.subgroups, waits);
  const auto is_whole = [&](const Subgroup& each) { return waits_with(each, *first) && each.active == each.present; };
  if (std::ranges::all_of(group.subgroups, is_whole)) return true;

  // Of two barriers that are waited at, the earlier is the one that some have passed by.
  for (const Subgroup& each : group.subgroups) {
    if (waits(each) && each.call_stack() == first->call_stack() && each.next < first->next) first = &each;
  }
  const auto event_of = [&](const Subgroup& each) {
    return Event{program, memory, group, each, program.operations[each.next - 1], each.active};
  };
  reporter.report(event_of(*first), first->active & -first->active, Kind::barrier_divergence, 0, [&](uint32_t lane) {
    uint32_t arrived = 0;
    for (const Subgroup& each : group.subgroups) arrived += waits_with(each, *first) ? std::popcount(each.active) : 0;
    const std::string message = fmt::format("only {} of the workgroup's {} invocations reach{} this barrier", arrived,
                                            program.invocations(), arrived == 1 ? "es" : "");
    Finding finding = {Kind::barrier_divergence, reporter.site(event_of(*first), lane, message)};

    const Subgroup& absent = *std::ranges::find_if_not(group.subgroups, is_whole);
    const bool is_elsewhere = waits(absent) && !waits_with(absent, *first);
    const uint32_t other = *Lanes(is_elsewhere ? absent.active : absent.present & ~absent.active);
    const std::string name =
        symbols::Invocation::of(program, nullptr, group.id, absent.first_invocation + other).name();
    if (is_elsewhere) {
      finding.other = reporter.site(event_of(absent), other, "others wait at this one");
    } else {
      finding.notes.push_back(
          fmt::format("{} {}", name,
                      waits(absent) ? "has taken another branch, or has returned" : "has ended without reaching it"));
    }
    return finding;
  });
  return false;
}

}  // namespace lanewise::check
