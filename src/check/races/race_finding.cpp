#include "check/races/race_finding.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"

namespace lanewise::check {
namespace {

std::string_view participle(AccessKind kind) {
  constexpr std::string_view words[] = {"read atomically", "read", "changed atomically", "written"};
  return words[static_cast<size_t>(kind)];
}

std::string_view whom(const Race& race) {
  const spv::ExecutionModel stage = race.parties[0].invocation.stage;
  if (stage != spv::ExecutionModel::GLCompute)
    return stage == spv::ExecutionModel::Vertex ? "another vertex" : "another fragment";
  if (race.distance == Reach::device) return "another workgroup";
  return race.distance == Reach::workgroup ? "another subgroup" : "another lane of the subgroup";
}

std::optional<std::string> advice(const Race& race) {
  const std::string_view fence = race.channel == Channel::image    ? "Image"
                                 : race.channel == Channel::buffer ? "Buffer"
                                                                   : "Shared";
  switch (race.cause) {
    case Race::Cause::unordered: return std::nullopt;
    case Race::Cause::narrow_scope:
      return "both are atomic, but the scope of one does not include the other invocation";
    case Race::Cause::not_coherent:
      return "the two are ordered, but a write is seen that far only where both sides are coherent";
    case Race::Cause::other_class:
      return fmt::format(
          "what lies between them does not order this kind of memory; memoryBarrier{}() before a barrier does", fence);
  }
  LW_UNREACHABLE();
}

// Of each call in turn, from the entry point's, and then of the operation itself.
std::vector<uint32_t> lines_of(const Site& site) {
  std::vector<uint32_t> lines;
  for (auto frame = site.stack.rbegin(); frame != site.stack.rend(); ++frame) lines.push_back(frame->location.line);
  return lines;
}

bool has_barrier_between(const symbols::Symbols& symbols, const Site& one, const Site& other) {
  const std::vector<uint32_t> a = lines_of(one);
  const std::vector<uint32_t> b = lines_of(other);
  const auto [from, to] = std::ranges::mismatch(a, b);
  if (from == a.end() || to == b.end()) return false;
  return std::ranges::any_of(
      symbols.program->operations, [&, range = std::minmax({*from, *to})](const reference::Operation& each) {
        const uint32_t line = symbols.position(symbols.program->index_of(each)).location.line;
        const bool may_wait = each.instruction->opcode() == spv::Op::OpControlBarrier || each.role == Role::calls;
        return may_wait && line >= range.first && line <= range.second;
      });
}

}  // namespace

Finding describe(const Reporter& reporter, Race race) {
  std::array<Site, 2> sites;
  for (size_t side = 0; side < 2; ++side) {
    const Sites::Entry* site = race.parties[side].site;
    sites[side] = site != nullptr ? reporter.site(site->operation, site->calls, "")
                                  : Site{"", reporter.symbols.map.module.origin()};
    sites[side].invocation = race.parties[side].invocation;
  }
  const auto place = [](const Site& site) { return std::pair(site.location.line, site.location.column); };
  if (place(sites[0]) < place(sites[1])) {
    std::swap(sites[0], sites[1]);
    std::swap(race.parties[0], race.parties[1]);
  }
  const std::string variable =
      symbols::spelled_as_in(symbols::spelled_as_in(race.variable, sites[0].location), sites[1].location);
  sites[0].message = fmt::format("'{}' is {} here and {} by {}{}", variable, participle(race.parties[0].kind),
                                 participle(race.parties[1].kind), whom(race),
                                 race.cause == Race::Cause::unordered ? ", with nothing to order the two" : "");
  sites[1].message = fmt::format("the other access, where it is {}", participle(race.parties[1].kind));
  Finding finding = {Kind::data_race, sites[0], variable, sites[1]};
  if (const std::optional<std::string> note = advice(race)) finding.notes.push_back(*note);
  finding.spans_barrier = race.distance < Reach::device && has_barrier_between(reporter.symbols, sites[0], sites[1]);
  return finding;
}

}  // namespace lanewise::check
