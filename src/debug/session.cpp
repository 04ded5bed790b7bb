#include "debug/session.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "debug/values/evaluator.h"

namespace lanewise::debug {
namespace {

std::string returned_text(const View& view) {
  const symbols::Symbols& symbols = view.scene.names.symbols;
  const uint32_t next = view.standing().operation;
  const reference::Operation& call = symbols.program->operations[std::max(next, 1U) - 1];
  if (call.role != reference::Role::calls || call.result.count == 0) return "";
  const spirv::Id result = call.instruction->result();
  const std::optional<Variable> value =
      view.read({"", result, std::make_shared<const spirv::ValueLayout>(symbols.declared(result).layout)});
  return value ? "it returned " + value->text(64) : "";
}

}  // namespace

class Session::DebuggedLaunch : public Launch {
 public:
  DebuggedLaunch(Session& session, Loaded& loaded, const Bindings& bindings, const StageLanes* stage)
      : session_(session), launch_{loaded, bindings, stage, session.launches_++, nullptr, *session.findings_} {
    if (!session.has_checker_) return;
    launch_.checker = &checker_.emplace(loaded.checked, reference::AddressSpace(*loaded.symbols.program, bindings),
                                        stage, check::Options{.finds_non_finite = true});
  }

  Result<> run(const Dispatch& dispatch) override {
    const uint64_t groups =
        LW_TRY(reference::Machine(*launch_.loaded.symbols.program, launch_.bindings, dispatch).group_count());
    Result<> ran = groups != 0 ? session_.drive(launch_, dispatch, groups) : Result<>();
    // A draw looks for this, and not for a failure.
    if (!ran && dispatch.control != nullptr) dispatch.control->stop_requested = 1;
    return ran;
  }

 private:
  Session& session_;
  std::optional<check::Checker> checker_;
  Launched launch_;
};

Session::Session(Target target, Client& client)
    : target_(std::move(target)),
      client_(client),
      breakpoints_(target_),
      around_{.breakpoints = breakpoints_,
              .poll = [this] { return client_.poll(); },
              .say = [this](const std::string& text) { client_.on_message(text); },
              .choice = target_.choice,
              .keeps_dispatch_order = target_.keeps_dispatch_order} {}

std::unique_ptr<reference::Tool::Launch> Session::open(const std::shared_ptr<const reference::Program>& program,
                                                       const Bindings& bindings, const StageLanes* stage) {
  const auto found = std::ranges::find(loaded_, program, [](const Loaded& each) { return each.symbols.program; });
  return std::make_unique<DebuggedLaunch>(
      *this, found != loaded_.end() ? *found : loaded_.emplace_back(program, target_, *findings_), bindings, stage);
}

std::optional<Pixel> Session::first_pixel() const {
  const std::optional<Choice>& first = around_.first;
  if (!first || around_.keeps_dispatch_order || first->stage == spv::ExecutionModel::Vertex) return std::nullopt;
  return Pixel{first->id[0], first->id[1]};
}

bool Session::needs_checker() const {
  return breakpoints_.has(Breakpoint::Kind::finding) || breakpoints_.has(Breakpoint::Kind::non_finite);
}

Result<> Session::run(bool stops_at_entry) {
  around_.aim = {stops_at_entry ? Aim::Kind::entry : Aim::Kind::breakpoints};
  goal_.reset();
  return run_passes();
}

Result<> Session::run_back_from_end() {
  constexpr uint64_t past_the_last_dispatch = UINT64_MAX;
  goal_ = Goal{Goal::Kind::look_back, past_the_last_dispatch};
  return run_passes();
}

Result<> Session::run_passes() {
  while (true) {
    const Result<> ran = run_pass();
    if (runs_again_) continue;
    breakpoints_.all().remove_if([](const Breakpoint& each) { return each.is_waypoint; });
    if (around_.is_leaving) return failure(Failure::cancelled, {}, "the program was stopped");
    const bool has_ended = ran || ran.error().failure == Failure::wrong_result;
    if (has_ended && goal_ && goal_->kind == Goal::Kind::look_back) {
      go_to_last_seen();
      continue;
    }
    if (has_ended && around_.choice && !has_met_choice_)
      client_.on_message(fmt::format("{} never runs", name_of(*around_.choice)));
    if (!has_ended || !goal_ || goal_->kind != Goal::Kind::find_choice) return ran ? target_.finish() : ran;
    around_.choice = last_choice_;
    around_.first = last_first_;
    goal_->kind = Goal::Kind::reach;
    around_.aim = {Aim::Kind::nothing};
  }
}

Result<> Session::run_pass() {
  // A pass that is to come back to a place must take the same way there.
  if (!goal_ || goal_->kind == Goal::Kind::find_choice) last_first_ = std::exchange(around_.first, around_.choice);
  loaded_.clear();
  around_.buffers = {};
  findings_.emplace(target_.suppressions);
  launches_ = dispatches_ = 0;
  has_checker_ = needs_checker();
  has_met_choice_ = runs_again_ = around_.is_leaving = false;
  return target_.run(*this);
}

std::nullopt_t Session::run_again(std::optional<Goal> goal, Aim::Kind aim) {
  goal_ = std::move(goal);
  around_.aim = {aim};
  runs_again_ = around_.is_leaving = true;
  return std::nullopt;
}

Result<> Session::drive(const Launched& launch, Dispatch dispatch, uint64_t group_count) {
  const uint64_t number = dispatches_++;
  if (dispatch.print) {
    dispatch.print = [this, print = std::move(dispatch.print)](std::string_view message) {
      if (!goal_) print(message);
    };
  }
  Run run(around_, launch, dispatch, group_count);
  has_met_choice_ |= run.holds_choice();
  if (run.has_changed_order() && (!goal_ || goal_->kind == Goal::Kind::find_choice)) {
    client_.on_message(
        fmt::format("the workgroup of {} waits on another, so workgroups run in order", name_of(*around_.first)));
  }

  std::optional<Stop> stop = around_.is_leaving ? std::nullopt : goal_ ? pursue(run, number) : run.forward(nullptr);
  while (stop && !around_.is_leaving) {
    const std::optional<Motion> then = goal_ && stop->reason != Stop::Reason::pause ? goal_->then : std::nullopt;
    goal_.reset();
    if (then && !findings_->so_far().empty() && !is_backwards(*then))
      client_.on_message("the checker has a finding before this point, which continuing backwards reaches");
    focus_ = stop->invocation;
    const Motion motion = then ? *then : tell_client(run, *stop);
    stop->invocation = focus_;
    stop = move(run, number, *stop, motion);
  }
  if (around_.aim.run == &run) {
    const bool is_step = around_.aim.kind != Aim::Kind::breakpoints;
    around_.aim = {.kind = is_step ? Aim::Kind::next_launch : Aim::Kind::breakpoints, .launch = launch.number};
  }
  if (around_.is_leaving) return failure(Failure::cancelled, {}, "the program was stopped");
  return {};
}

Motion Session::tell_client(Run& run, Stop& stop) {
  if (std::exchange(is_returning_to_start_, false)) stop.reason = Stop::Reason::start_of_history;
  if (around_.aim.kind == Aim::Kind::finish && stop.reason == Stop::Reason::step)
    stop.detail = returned_text({run.scene, focus_});
  last_choice_ = around_.choice;
  stopped_ = &run;
  if (stop.breakpoint == Breakpoint::waypoint_number) stop.reason = Stop::Reason::step;
  breakpoints_.all().remove_if([&](const Breakpoint& each) {
    return each.is_waypoint || (each.is_temporary && each.number == stop.breakpoint);
  });
  around_.is_pausing = false;
  around_.steps_to_poll = Surroundings::steps_between_polls;
  const Motion motion = client_.on_stop(stop);
  stopped_ = nullptr;
  return motion;
}

std::optional<Stop> Session::pursue(Run& run, uint64_t dispatch) {
  if (goal_->kind == Goal::Kind::look_back) return look_back(run, dispatch);
  if (goal_->kind == Goal::Kind::reach && goal_->dispatch == dispatch) {
    const Stop stop = goal_->stop;
    const std::optional<Stop> paused = run.forward(nullptr, stop.time);
    return paused ? paused : stop;
  }
  if (goal_->kind == Goal::Kind::find_choice && run.launch.number >= goal_->first_launch && run.holds_choice()) {
    if (std::optional<Stop> stop = find_choice(run, Location(goal_->line))) return stop;
  }
  return run.forward(nullptr);
}

std::optional<Stop> Session::look_back(Run& run, uint64_t dispatch) {
  around_.aim = {.kind = Aim::Kind::breakpoints, .counts_hits = false};
  const bool is_last = goal_->dispatch == dispatch;
  // The last dispatch may be inside this one, so each stop is noted as it is seen.
  const auto note = [&](const Stop& stop) { goal_->last_seen = {dispatch, stop}; };
  const std::optional<Stop> paused = run.visit_stops(is_last ? goal_->stop.time : Run::end_of_time, note);
  if (around_.is_leaving || paused) return paused;
  if (!is_last) return std::nullopt;
  return go_to_last_seen();
}

std::nullopt_t Session::go_to_last_seen() {
  if (goal_->last_seen) return run_again(Goal{Goal::Kind::reach, goal_->last_seen->first, goal_->last_seen->second});
  is_returning_to_start_ = true;
  return run_again(std::nullopt, Aim::Kind::entry);
}

std::optional<Stop> Session::find_choice(Run& run, const Location& line) {
  around_.aim = {Aim::Kind::choice};
  std::optional<Stop> first = run.forward(nullptr);
  around_.aim = {Aim::Kind::nothing};
  if (!first || first->reason == Stop::Reason::pause || !line.source) return first;
  around_.aim = {.kind = Aim::Kind::line, .group_start = run.timeline.group_start(), .line = line};
  if (std::optional<Stop> there = run.forward(nullptr)) return there;
  run.timeline.seek(first->time);
  first->detail = fmt::format("it never reaches line {}", line.line);
  return first;
}

std::optional<Stop> Session::go_to_choice(Run& run, uint64_t dispatch, const Stop& from) {
  Stop here = {Stop::Reason::switched, from.time, from.invocation};
  const std::vector<symbols::Frame> frames = View(run.scene, from.invocation).frames();
  const Location line = frames.empty() || !run.is_about_choice() ? Location() : frames[0].location;
  const std::optional<uint32_t> chosen = run.chosen_invocation();
  has_met_choice_ |= run.holds_choice();
  const uint32_t size = run.launch.loaded.symbols.program->subgroup_size;
  if (!around_.choice || (chosen && *chosen / size == from.invocation / size))
    return here.invocation = chosen.value_or(from.invocation), here;
  if (chosen) {
    run.timeline.seek(run.timeline.group_start());
    if (std::optional<Stop> stop = find_choice(run, line)) return stop;
  }
  const bool follows_vertices =
      run.launch.stage != nullptr && run.launch.stage->written.entry.stage == spv::ExecutionModel::Fragment;
  return run_again(Goal{.kind = Goal::Kind::find_choice,
                        .dispatch = dispatch,
                        .stop = here,
                        .first_launch = run.launch.number - follows_vertices,
                        .line = line});
}

std::optional<Stop> Session::move_back(Run& run, uint64_t dispatch, const Stop& from, Motion motion) {
  if (std::optional<Stop> stop = run.back(motion, from.invocation)) return stop;
  if (around_.is_leaving) return std::nullopt;
  const bool is_resuming = motion == Motion::resume_back;
  if (is_resuming && (dispatch != 0 || run.timeline.earliest() != 0)) {
    return run_again(Goal{Goal::Kind::look_back, dispatch, {.time = run.timeline.earliest()}});
  }
  is_resuming ? void(around_.aim = {Aim::Kind::entry}) : run.aim_at(Aim::Kind::step, from.invocation);
  around_.aim.counts_hits = false;
  around_.aim.waits_at.reset();
  Stop first = run.forward(nullptr, from.time).value_or(from);
  run.timeline.seek(first.time);
  return Stop{Stop::Reason::start_of_history, first.time, first.invocation};
}

std::optional<Stop> Session::move(Run& run, uint64_t dispatch, const Stop& from, Motion motion) {
  using enum Motion;
  if (motion == quit) return around_.is_leaving = true, std::nullopt;
  if (motion == restart || motion == restart_at_entry)
    return run_again(std::nullopt, motion == restart ? Aim::Kind::breakpoints : Aim::Kind::entry);
  if (motion == go_to_choice) return this->go_to_choice(run, dispatch, from);
  // The checker must have seen everything from the start.
  if (needs_checker() && !has_checker_) return run_again(Goal{Goal::Kind::reach, dispatch, from, motion});
  if (is_backwards(motion)) return move_back(run, dispatch, from, motion);

  run.aim_at(Aim::Kind::breakpoints, from.invocation);
  if (motion == resume || motion == resume_from_entry) return run.forward(motion == resume ? &from : nullptr);
  run.aim_at(motion == step     ? Aim::Kind::step
             : motion == next   ? Aim::Kind::next
             : motion == finish ? Aim::Kind::finish
                                : Aim::Kind::instruction,
             from.invocation);
  return run.forward(&from);
}

void Session::choose(std::optional<Choice> choice) { around_.choice = choice; }

void Session::set_focus(uint32_t invocation) {
  focus_ = invocation;
  const symbols::Invocation now = view(invocation).invocation();
  if (stopped_->is_about_choice() && !now.is_helper) around_.choice->id = now.id;
}

Result<Variable> Session::evaluate(const std::string& text, uint32_t invocation, size_t frame) const {
  const std::vector<symbols::Frame> frames = view(invocation).frames();
  return debug::evaluate(text, view(invocation), frame < frames.size() ? &frames[frame] : nullptr,
                         stopped_->launch.loaded.calculator);
}

std::vector<Session::InLane> Session::across_lanes(const std::string& text, uint32_t invocation, size_t frame) const {
  const std::vector<symbols::Frame> frames = view(invocation).frames();
  const Standing standing = view(invocation).standing();
  const uint32_t first = invocation - invocation % program().subgroup_size;
  std::vector<InLane> lanes;
  for (uint32_t index = first; index < std::min(first + program().subgroup_size, program().invocations()); ++index) {
    const View each = view(index);
    const Standing own = each.standing();
    const bool is_active = own.state == standing.state && own.operation == standing.operation;
    if (each.invocation().exists)
      lanes.push_back({each.invocation(), is_active,
                       debug::evaluate(text, each, frame < frames.size() ? &frames[frame] : nullptr,
                                       stopped_->launch.loaded.calculator)});
  }
  return lanes;
}

std::string name_of(const Choice& choice) {
  return symbols::Invocation{choice.stage.value_or(spv::ExecutionModel::GLCompute), choice.id}.name();
}

}  // namespace lanewise::debug
