// One dispatch under the debugger: finding the next stop, or the last.
#pragma once

#include "check/checker.h"
#include "debug/values/evaluator.h"
#include "debug/watches.h"

namespace lanewise::debug {

// A program, with all that the debugger works out about it.
struct Loaded {
  Loaded(const std::shared_ptr<const reference::Program>& program, const Target& target, check::Findings& findings);

  symbols::Symbols symbols;
  LineTable lines;
  Names names;
  Calculator calculator;
  check::CheckedProgram checked;
};

class Run;

// What the user is waiting for. It is read afresh at each step, because a dispatch may stop inside another.
struct Aim {
  enum class Kind : uint8_t {
    nothing,  // pass over every stop
    breakpoints,
    entry,        // the first line of the chosen invocation, or of any
    next_launch,  // the first line of a later launch, as a step has run off the end of one
    step,
    next,
    finish,
    instruction,
    shallower,  // any line that is no deeper than `depth`, for going back
    choice,     // the chosen invocation's first line
    line,       // its arrival at `line`
  };

  bool heeds_breakpoints() const { return kind != Kind::nothing && kind < Kind::choice; }

  Kind kind = Kind::entry;
  bool counts_hits = true;
  // A step is that of one invocation.
  const Run* run = nullptr;
  uint64_t launch = 0;
  Time group_start = 0;
  uint32_t invocation = 0;
  uint32_t depth = 0;
  std::optional<uint32_t> waits_at = {};  // an inactive lane is shown there already, so getting there is no step
  Location line = {};
};

// What a run shares with the rest of the session.
struct Surroundings {
  enum class Interruption : uint8_t { none, breakpoints_changed, pause, leave };

  static constexpr uint32_t steps_between_polls = 1 << 15;

  Breakpoints& breakpoints;
  std::function<Interruption()> poll;
  std::function<void(const std::string&)> say;
  Aim aim = {};
  KnownBuffers buffers = {};
  std::optional<Choice> choice = {};
  std::optional<Choice> first = {};  // the choice as this pass through the program began, which settles the order
  bool keeps_dispatch_order = false;
  bool is_pausing = false;
  bool is_leaving = false;  // every dispatch is to end at once
  uint32_t steps_to_poll = steps_between_polls;
};

struct Launched {
  Loaded& loaded;
  const Bindings& bindings;
  const StageLanes* stage;
  uint64_t number;
  check::Checker* checker;  // null unless something stops at findings
  const check::Findings& findings;
};

class Run {
 public:
  static constexpr Time end_of_time = UINT64_MAX;

  // There must be at least one workgroup.
  Run(Surroundings& around, const Launched& launched, const Dispatch& dispatch, uint64_t group_count);

  // Nothing at the end, or at `until`. `from` is the stop that it is at, if any.
  std::optional<Stop> forward(const Stop* from, Time until = end_of_time);
  // Nothing, with the timeline anywhere, if there is no such stop.
  std::optional<Stop> back(Motion motion, uint32_t invocation);
  // From the present on, until a pause, which it gives. A write counts from just before it, where the old value can
  // still be seen.
  std::optional<Stop> visit_stops(Time end, const std::function<void(const Stop&)>& visit);
  // Sets the aim to a step of that invocation, or to the next breakpoint, which it is then the first to hit.
  void aim_at(Aim::Kind kind, uint32_t invocation);

  bool is_about_choice() const { return around_.choice && is_about(*around_.choice); }
  bool holds_choice() const { return around_.choice && holds(*around_.choice); }
  // In the running workgroup.
  std::optional<uint32_t> chosen_invocation() const;
  bool has_changed_order() const { return has_changed_order_; }

  const Launched launch;

 private:
  struct Found {
    Time time = 0;
    const check::Finding* finding = nullptr;
  };

  bool is_about(const Choice& choice) const;
  bool holds(const Choice& choice) const;
  uint64_t first_group();
  void attach();
  bool is_in_aimed_group() const;
  bool is_stepping() const;
  Mask lane_of(uint32_t invocation) const;
  Mask eligible(Mask lanes, bool must_be_chosen) const;
  Stop stop_here(Stop::Reason reason, Mask lanes) const;
  bool is_met(Breakpoint& breakpoint, uint32_t invocation, Stop& stop);

  const std::vector<Breakpoint*>& breakpoints_at(uint32_t operation);
  void hurry(Time until);
  std::optional<Stop> step_once(size_t& next_finding);
  std::optional<Stop> stop_for_finding(size_t& next_finding, Time time);
  std::optional<Stop> stop_for_watch(const Watches::Step& step);
  std::optional<Stop> stop_for_breakpoint();
  std::optional<Stop> stop_for_aim();
  std::optional<Stop> stop_for_pause();

  Surroundings& around_;
  const reference::Program& program_;
  std::array<uint32_t, 3> groups_;
  bool has_changed_order_ = false;

 public:
  Timeline timeline;
  const std::vector<Name> globals;
  const Scene scene;

 private:
  Watches watches_;
  std::vector<std::optional<std::vector<Breakpoint*>>> by_operation_;  // filled as they are met
  bool has_code_breakpoints_ = false;
  std::map<uint32_t, std::vector<symbols::Frame>> frames_;                  // by operation, for conditions
  std::map<std::pair<const Breakpoint*, uint32_t>, Condition> conditions_;  // likewise
  std::vector<Found> found_;
  size_t findings_seen_;
};

}  // namespace lanewise::debug
