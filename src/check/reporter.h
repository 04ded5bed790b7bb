// Turns what a check sees into findings. Only the first of each is described; the rest cost a look-up.
#pragma once

#include "back/reference/context.h"
#include "check/findings.h"
#include "symbols/symbols.h"

namespace lanewise::check {

using reference::Cell;
using reference::Event;
using reference::Lanes;
using reference::Mask;
using reference::Role;
using reference::Value;

// For one program, over all of its dispatches.
class Reporter {
 public:
  Reporter(const symbols::Symbols& of, Findings& findings) : symbols(of), findings_(findings) {}

  // Null in a compute dispatch.
  void set_stage(const StageLanes* stage);
  const StageLanes* stage() const { return stage_; }
  // Nothing that a helper does has any effect, so none of it is a fault.
  Mask without_helpers(const Event& event, Mask lanes) const {
    return stage_ == nullptr ? lanes : lanes & ~helpers(event, lanes);
  }

  // Counts a fault in each of the lanes. `other` tells one operation's faults apart. `describe` is given a lane.
  template <typename Describe>
  void report(const Event& event, Mask lanes, Kind kind, uint32_t other, const Describe& describe) {
    lanes = without_helpers(event, lanes);
    if (lanes == 0) return;
    const uint64_t key =
        (uint64_t{event.program.index_of(event.operation)} << 3 | static_cast<uint64_t>(kind)) << 32 | other;
    Finding*& known = known_[key];
    if (known == nullptr) {
      Finding finding = describe(*Lanes(lanes));
      finding.seen_by = event.local_index(*Lanes(lanes));
      known = &findings_.add(std::move(finding));
    }
    known->count += std::popcount(lanes);
  }

  symbols::Invocation invocation(const Event& event, uint32_t lane) const {
    return symbols::Invocation::of(event.program, stage_, event.group.id, event.local_index(lane));
  }
  Site site(const Event& event, uint32_t lane, std::string message) const;
  Site site(uint32_t operation, std::span<const uint32_t> calls, std::string message) const;
  // The variable's name as the line of the operation would write it.
  std::string spelled(std::string path, uint32_t operation) const {
    return symbols::spelled_as_in(std::move(path), symbols.position(operation).location);
  }

  const symbols::Symbols& symbols;

 private:
  Mask helpers(const Event& event, Mask lanes) const;

  Findings& findings_;
  const StageLanes* stage_ = nullptr;
  Value is_demoted_;
  std::unordered_map<uint64_t, Finding*> known_;
};

}  // namespace lanewise::check
