// Why the program has stopped, and how it may go on.
#pragma once

#include "check/finding.h"
#include "debug/timeline.h"

namespace lanewise::debug {

struct Stop {
  enum class Reason : uint8_t { entry, step, breakpoint, watch, finding, pause, start_of_history, switched };

  Reason reason = Reason::step;
  Time time = 0;
  uint32_t invocation = 0;  // its index in the workgroup
  uint32_t breakpoint = 0;  // the number of what asked for the stop
  std::string detail = {};  // a watched value before and after, what a function returned, or what went wrong
  std::optional<check::Finding> finding = {};
  size_t finding_index = 0;  // among those of its dispatch
};

enum class Motion : uint8_t {
  resume,
  resume_from_entry,  // where a breakpoint on the line at hand counts too
  step,
  next,
  finish,
  step_instruction,
  resume_back,
  step_back,
  next_back,
  finish_back,
  step_instruction_back,
  go_to_choice,  // to where the newly chosen invocation reaches the same line
  restart,
  restart_at_entry,
  quit,
};

constexpr bool is_backwards(Motion motion) {
  return motion >= Motion::resume_back && motion <= Motion::step_instruction_back;
}

}  // namespace lanewise::debug
