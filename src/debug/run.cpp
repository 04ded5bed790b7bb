#include "debug/run.h"

#include <algorithm>

#include "debug/waiting.h"

namespace lanewise::debug {
namespace {

using Kind = Aim::Kind;
using Reason = Stop::Reason;
using reference::Lanes;

std::optional<GlslSource> glsl_of(const symbols::Symbols& symbols, const Target& target) {
  const Location origin = symbols.map.module.origin();
  // A job's shaders all have the job as their origin.
  uint32_t line = 0;
  for (uint32_t operation = 0; operation < symbols.program->start; ++operation) {
    const Location& place = symbols.position(operation).location;
    if (place.source && origin.source && place.source->name == origin.source->name) line = place.line;
  }
  for (const Target::Shader& shader : target.shaders) {
    if (!shader.glsl || !origin.source || shader.module.origin().source->name != origin.source->name) continue;
    const bool holds_line = shader.glsl->line_count == 0 || line - shader.glsl->first_line < shader.glsl->line_count;
    if (holds_line) return GlslSource{shader.module.origin().source, *shader.glsl};
  }
  return std::nullopt;
}

}  // namespace

Loaded::Loaded(const std::shared_ptr<const reference::Program>& program, const Target& target,
               check::Findings& findings)
    : symbols(program),
      lines(symbols),
      names(symbols),
      calculator(glsl_of(symbols, target)),
      checked(symbols, findings) {}

Run::Run(Surroundings& around, const Launched& launched, const Dispatch& dispatch, uint64_t group_count)
    : launch(launched),
      around_(around),
      program_(*launch.loaded.symbols.program),
      groups_(dispatch.groups),
      timeline(program_, launch.loaded.lines, launch.bindings, dispatch, group_count, first_group(), launch.checker),
      globals(launch.loaded.names.globals(timeline.memory(), launch.stage)),
      scene{launch.loaded.names, globals, timeline, launch.bindings, launch.stage, around.buffers},
      findings_seen_(launch.findings.so_far().size()) {
  around_.buffers.add(launch.number, timeline.memory());
}

// A script's invokable runs once, for all of the invocations that it may launch.
bool Run::is_about(const Choice& choice) const {
  using enum spv::ExecutionModel;
  if (launch.stage != nullptr) return choice.stage.value_or(Fragment) == launch.stage->written.entry.stage;
  return choice.stage.value_or(GLCompute) == GLCompute &&
         !(launch.loaded.symbols.map.is_c() && program_.invocations() == 1);
}

bool Run::holds(const Choice& choice) const {
  if (!is_about(choice)) return false;
  const auto [x, y, z] = choice.id;
  if (launch.stage != nullptr) {
    return z == 0 && std::ranges::any_of(launch.stage->lanes, [id = std::array{x, y}](const StageLanes::Lane& lane) {
             return lane.id == id && !lane.is_helper;
           });
  }
  const std::array<uint32_t, 3>& size = program_.entry.workgroup_size;
  return x / size[0] < groups_[0] && y / size[1] < groups_[1] && z / size[2] < groups_[2];
}

uint64_t Run::first_group() {
  if (around_.keeps_dispatch_order || launch.stage != nullptr || !around_.first || !holds(*around_.first)) return 0;
  symbols::Coordinates id = around_.first->id;
  for (size_t axis = 0; axis < 3; ++axis) id[axis] /= program_.entry.workgroup_size[axis];
  const uint64_t number = (uint64_t{id[2]} * groups_[1] + id[1]) * groups_[0] + id[0];
  has_changed_order_ = number != 0 && waits_on_another(program_, launch.bindings, groups_, id);
  return has_changed_order_ ? 0 : number;
}

std::optional<uint32_t> Run::chosen_invocation() const {
  for (uint32_t index = 0; is_about_choice() && index < program_.invocations(); ++index) {
    const symbols::Invocation each = View(scene, index).invocation();
    if (each.exists && !each.is_helper && each.id == around_.choice->id) return index;
  }
  return std::nullopt;
}

void Run::attach() {
  conditions_.clear();
  has_code_breakpoints_ =
      around_.breakpoints.has(Breakpoint::Kind::line) || around_.breakpoints.has(Breakpoint::Kind::function);
  by_operation_.assign(has_code_breakpoints_ ? program_.operations.size() : 0, std::nullopt);
  watches_.attach(around_.breakpoints, scene);
}

void Run::aim_at(Kind kind, uint32_t invocation) {
  const Standing standing = View(scene, invocation).standing();
  const uint32_t depth =
      standing.calls.empty() ? UINT32_MAX : depth_of(launch.loaded.lines, standing.calls, standing.operation);
  around_.aim = {kind, true, this, launch.number, timeline.group_start(), invocation, depth};
  if (standing.state == Standing::State::inactive) around_.aim.waits_at = standing.operation;
}

bool Run::is_in_aimed_group() const {
  return around_.aim.run == this && around_.aim.group_start == timeline.group_start();
}

bool Run::is_stepping() const { return around_.aim.kind != Kind::breakpoints && is_in_aimed_group(); }

Mask Run::lane_of(uint32_t invocation) const {
  const uint32_t lane = invocation - timeline.subgroup().first_invocation;
  return lane < program_.subgroup_size ? reference::lane_bit(lane) : 0;
}

Mask Run::eligible(Mask lanes, bool must_be_chosen) const {
  const bool is_narrowed = is_about_choice();
  if (!is_narrowed && must_be_chosen) return 0;
  for (const uint32_t lane : Lanes(is_narrowed || launch.stage != nullptr ? lanes : 0)) {
    const symbols::Invocation each = View(scene, timeline.subgroup().first_invocation + lane).invocation();
    if (!each.exists || each.is_helper || (is_narrowed && each.id != around_.choice->id))
      lanes &= ~reference::lane_bit(lane);
  }
  return lanes;
}

Stop Run::stop_here(Reason reason, Mask lanes) const {
  return {reason, timeline.now(), timeline.subgroup().first_invocation + *Lanes(lanes)};
}

// A condition that cannot be worked out stops the program, and says why.
bool Run::is_met(Breakpoint& breakpoint, uint32_t invocation, Stop& stop) {
  stop.invocation = invocation;
  stop.breakpoint = breakpoint.number;
  const View view(scene, invocation);
  const uint32_t operation =
      breakpoint.kind == Breakpoint::Kind::watch ? view.standing().operation : timeline.subgroup().next;
  const auto frame = [&] {
    const auto [known, is_new] = frames_.try_emplace(operation);
    if (is_new) known->second = launch.loaded.symbols.frames({}, known->first);
    return known->second.empty() ? nullptr : known->second.data();
  };
  if (!breakpoint.condition.empty()) {
    Condition& condition = conditions_.try_emplace({&breakpoint, operation}, breakpoint.condition).first->second;
    const Result<bool> holds = condition.holds(view, frame(), launch.loaded.calculator);
    if (!holds) return stop.detail = "its condition failed: " + holds.error().diagnostics[0].message, true;
    if (!*holds) return false;
  }
  if (!around_.aim.counts_hits) return breakpoint.log.empty();
  ++breakpoint.hits;
  if (breakpoint.ignored_hits != 0) return --breakpoint.ignored_hits, false;
  if (!breakpoint.log.empty()) around_.say(with_values(breakpoint.log, view, frame(), launch.loaded.calculator));
  return breakpoint.log.empty();
}

const std::vector<Breakpoint*>& Run::breakpoints_at(uint32_t operation) {
  if (by_operation_[operation]) return *by_operation_[operation];
  std::vector<Breakpoint*>& here = by_operation_[operation].emplace();
  const symbols::Position& position = launch.loaded.symbols.position(operation);
  // Some lines of assembly take no step, and then stop at the next that does.
  const uint32_t line = position.location.line;
  const symbols::Position& before = launch.loaded.symbols.position(std::max(operation, 1U) - 1);
  const bool follows_gap = launch.loaded.symbols.map.is_assembly() && before.function == position.function &&
                           before.location.line != 0 && before.location.line < line;
  const uint32_t first_line = follows_gap ? before.location.line + 1 : line;
  for (Breakpoint& each : around_.breakpoints.all()) {
    const bool is_on_line = each.kind == Breakpoint::Kind::line && each.location.line >= first_line &&
                            each.location.line <= line && each.location.source->name == position.location.source->name;
    const bool is_in_function =
        each.kind == Breakpoint::Kind::function && each.function == launch.loaded.symbols.map.function_name(position);
    // One that stops would keep those after it from logging.
    if (each.is_enabled && (is_on_line || is_in_function))
      here.insert(each.log.empty() ? here.end() : here.begin(), &each);
  }
  return here;
}

std::optional<Stop> Run::stop_for_breakpoint() {
  const uint32_t operation = timeline.subgroup().next;
  const Arrival& arrival = timeline.arrival();
  const bool is_repeat = launch.loaded.lines[operation].repeats_line;
  if (!has_code_breakpoints_ || (arrival.begins_line == 0 && !is_repeat)) return std::nullopt;
  for (Breakpoint* each : breakpoints_at(operation)) {
    Mask lanes = each->kind == Breakpoint::Kind::function ? arrival.enters_function : arrival.begins_line;
    // Only a condition can tell the turns of a loop on one line apart.
    if (is_repeat && each->kind == Breakpoint::Kind::line && !each->condition.empty())
      lanes = timeline.subgroup().active;
    lanes = is_stepping() ? lanes & lane_of(around_.aim.invocation) : eligible(lanes, false);
    // A subgroup stops once, and for the lane that the user was looking at, if it can.
    const Mask preferred = is_in_aimed_group() ? lanes & lane_of(around_.aim.invocation) : 0;
    if (lanes != 0 && each->condition.empty() && each->log.empty())
      lanes = preferred != 0 ? preferred : reference::lane_bit(*Lanes(lanes));
    for (const Mask some : {lanes & preferred, lanes & ~preferred}) {
      for (const uint32_t lane : Lanes(some)) {
        Stop stop = stop_here(Reason::breakpoint, reference::lane_bit(lane));
        if (is_met(*each, stop.invocation, stop)) return stop;
      }
    }
  }
  return std::nullopt;
}

std::optional<Stop> Run::stop_for_aim() {
  Aim& aim = around_.aim;
  const Arrival& arrival = timeline.arrival();
  Mask lanes = 0;
  Reason reason = Reason::step;
  const Mask own = is_stepping() ? lane_of(aim.invocation) : 0;
  switch (aim.kind) {
    case Kind::nothing:
    case Kind::breakpoints: return std::nullopt;
    case Kind::instruction: lanes = own & timeline.subgroup().active; break;
    case Kind::finish: lanes = arrival.depth < aim.depth ? own & arrival.on_statement : 0; break;
    case Kind::next:
      if ((own & arrival.on_statement) != 0) aim.depth = std::min(aim.depth, arrival.depth);
      lanes = arrival.depth <= aim.depth ? own & arrival.begins_line : 0;
      break;
    case Kind::shallower: lanes = arrival.depth <= aim.depth ? own & arrival.begins_line : 0; break;
    case Kind::step: lanes = aim.run == this ? own & arrival.begins_line : eligible(arrival.begins_line, false); break;
    case Kind::next_launch: lanes = launch.number != aim.launch ? eligible(arrival.begins_line, false) : 0; break;
    case Kind::entry:
    case Kind::choice:
    case Kind::line: {
      if (arrival.begins_line == 0) return std::nullopt;
      const Location& here = launch.loaded.symbols.position(timeline.subgroup().next).location;
      const bool is_elsewhere = aim.kind == Kind::line
                                    ? here.line != aim.line.line || here.source->name != aim.line.source->name
                                    : !around_.breakpoints.is_users(*here.source);
      lanes = is_elsewhere ? 0 : eligible(arrival.begins_line, around_.choice.has_value());
      reason = aim.kind == Kind::entry ? Reason::entry : Reason::switched;
    }
  }
  if ((own & arrival.on_statement) != 0 && std::exchange(aim.waits_at, std::nullopt) == timeline.subgroup().next)
    return std::nullopt;
  return lanes != 0 ? std::optional(stop_here(reason, lanes)) : std::nullopt;
}

std::optional<Stop> Run::stop_for_pause() {
  if (--around_.steps_to_poll == 0) {
    around_.steps_to_poll = Surroundings::steps_between_polls;
    const Surroundings::Interruption interruption = around_.poll();
    around_.is_pausing |= interruption == Surroundings::Interruption::pause;
    around_.is_leaving |= interruption == Surroundings::Interruption::leave;
    if (interruption != Surroundings::Interruption::none) attach();
  }
  if (!around_.is_pausing || timeline.arrival().on_statement == 0) return std::nullopt;
  around_.is_pausing = false;
  const Mask preferred = eligible(timeline.arrival().on_statement, false);
  return stop_here(Reason::pause, preferred != 0 ? preferred : timeline.arrival().on_statement);
}

// It goes back to just before the instruction, where the variables are as they were when it went wrong.
std::optional<Stop> Run::stop_for_finding(size_t& next_finding, Time time) {
  for (; next_finding < found_.size() && found_[next_finding].time <= time; ++next_finding) {
    const check::Finding& finding = *found_[next_finding].finding;
    const auto wanted =
        finding.kind == check::Kind::non_finite ? Breakpoint::Kind::non_finite : Breakpoint::Kind::finding;
    const auto catches = [&](const Breakpoint& each) { return each.kind == wanted && each.is_enabled; };
    const auto catcher = std::ranges::find_if(around_.breakpoints.all(), catches);
    if (catcher == around_.breakpoints.all().end() || !around_.aim.heeds_breakpoints()) continue;
    catcher->hits += around_.aim.counts_hits;
    timeline.seek(time);
    return Stop{Reason::finding, timeline.now(), finding.seen_by, catcher->number, {}, finding, next_finding};
  }
  return std::nullopt;
}

std::optional<Stop> Run::stop_for_watch(const Watches::Step& step) {
  const std::optional<Watches::Change> change = watches_.look(scene, step);
  if (!change || !around_.aim.heeds_breakpoints()) return std::nullopt;
  Stop stop = {.reason = Reason::watch, .time = timeline.now(), .detail = change->text};
  return is_met(*change->breakpoint, change->writer, stop) ? std::optional(stop) : std::nullopt;
}

// Takes the steps at which nothing can stop. Most of a `continue` is spent here.
void Run::hurry(Time until) {
  if (around_.aim.kind > Kind::breakpoints || around_.is_pausing || launch.checker != nullptr || !watches_.is_empty())
    return;
  const bool may_break = has_code_breakpoints_ && around_.aim.heeds_breakpoints();
  for (; around_.steps_to_poll > 1 && timeline.now() < until && !timeline.is_over(); --around_.steps_to_poll) {
    const uint32_t next = timeline.subgroup().next;
    const LineTable::Entry& entry = launch.loaded.lines[next];
    if (entry.may_call_host) return;
    if (may_break && (timeline.arrival().begins_line != 0 || entry.repeats_line) && !breakpoints_at(next).empty())
      return;
    timeline.step();
  }
}

std::optional<Stop> Run::step_once(size_t& next_finding) {
  const Time before = timeline.now();
  const Watches::Step step = {timeline.subgroup().next, timeline.group().current, timeline.subgroup().active};
  timeline.step();
  if (launch.loaded.lines[step.operation].may_call_host && timeline.earliest() > before) {
    // A launch inside this step has had its own findings, and may have had its own stops.
    findings_seen_ = launch.findings.so_far().size();
    attach();
  }
  while (findings_seen_ < launch.findings.so_far().size())
    found_.push_back({before, &launch.findings.so_far()[findings_seen_++]});
  if (next_finding < found_.size()) {
    if (std::optional<Stop> stop = stop_for_finding(next_finding, before)) return stop;
  }
  return watches_.is_empty() || timeline.is_over() ? std::nullopt : stop_for_watch(step);
}

std::optional<Stop> Run::forward(const Stop* from, Time until) {
  attach();
  const bool is_at_finding = from != nullptr && from->reason == Reason::finding;
  size_t next_finding = is_at_finding
                            ? from->finding_index + 1
                            : std::ranges::lower_bound(found_, timeline.now(), {}, &Found::time) - found_.begin();
  // A watchpoint stops after its write, which may be just where the next line has a breakpoint.
  bool is_fresh = from == nullptr;
  if (from != nullptr && from->reason == Reason::watch && around_.aim.kind == Kind::breakpoints) is_fresh = true;
  for (; !timeline.is_over() && timeline.now() < until && !around_.is_leaving; is_fresh = true) {
    if (is_fresh) {
      if (std::optional<Stop> stop = around_.aim.heeds_breakpoints() ? stop_for_breakpoint() : std::nullopt)
        return stop;
      if (std::optional<Stop> stop = stop_for_aim()) return stop;
      if (std::optional<Stop> stop = stop_for_pause()) return stop;
    }
    if (std::optional<Stop> stop = step_once(next_finding)) return stop;
    if (around_.aim.kind == Kind::line && around_.aim.group_start != timeline.group_start()) break;
    if (!around_.is_leaving) hurry(until);
  }
  return std::nullopt;
}

std::optional<Stop> Run::visit_stops(Time end, const std::function<void(const Stop&)>& visit) {
  for (std::optional<Stop> stop = forward(nullptr, end); stop; stop = forward(&*stop, end)) {
    if (stop->reason == Reason::pause) return stop;
    Stop seen = *stop;
    seen.time -= seen.reason == Reason::watch;
    if (seen.time < end) visit(seen);
  }
  return std::nullopt;
}

std::optional<Stop> Run::back(Motion motion, uint32_t invocation) {
  const Time floor =
      motion == Motion::resume_back ? timeline.earliest() : std::max(timeline.earliest(), timeline.group_start());
  aim_at(motion == Motion::step_instruction_back ? Kind::instruction : Kind::shallower, invocation);
  Aim& aim = around_.aim;
  if (motion == Motion::resume_back) aim.kind = Kind::breakpoints;
  aim.waits_at.reset();
  if (motion == Motion::step_back) aim.depth = UINT32_MAX;
  if (motion == Motion::finish_back) --aim.depth;
  aim.counts_hits = false;

  for (Time end = timeline.now(); end > floor && !around_.is_leaving;) {
    const Time start = std::max(floor, timeline.checkpoint_before(end));
    timeline.seek(start);
    std::optional<Stop> last;
    if (std::optional<Stop> paused = visit_stops(end, [&](const Stop& stop) { last = stop; })) return paused;
    if (last) return timeline.seek(last->time), last;
    end = start;
  }
  timeline.seek(floor);
  return std::nullopt;
}

}  // namespace lanewise::debug
