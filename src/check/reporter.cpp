#include "check/reporter.h"

namespace lanewise::check {

void Reporter::set_stage(const StageLanes* stage) {
  stage_ = stage;
  for (const reference::Variable& variable : symbols.program->variables) {
    if (stage != nullptr && variable.id == stage->is_demoted) is_demoted_ = variable.contents;
  }
}

Mask Reporter::helpers(const Event& event, Mask lanes) const {
  const size_t first = size_t{event.group.id[0]} * event.program.invocations() + event.subgroup.first_invocation;
  Mask found = 0;
  for (const uint32_t lane : Lanes(lanes)) {
    const bool is_real = first + lane < stage_->lanes.size() && !stage_->lanes[first + lane].is_helper &&
                         (is_demoted_.count == 0 || event.row(is_demoted_)[lane] == 0);
    if (!is_real) found |= reference::lane_bit(lane);
  }
  return found;
}

Site Reporter::site(uint32_t operation, std::span<const uint32_t> calls, std::string message) const {
  Site made = {std::move(message), symbols.map.module.origin(), symbols.frames(calls, operation)};
  if (!made.stack.empty()) made.location = made.stack.front().location;
  return made;
}

Site Reporter::site(const Event& event, uint32_t lane, std::string message) const {
  Site made = site(event.program.index_of(event.operation), event.subgroup.call_stack(), std::move(message));
  made.invocation = invocation(event, lane);
  return made;
}

}  // namespace lanewise::check
