// Running, stepping, and going to another invocation.
#include "base/error.h"
#include "debug/terminal/commands.h"
#include "debug/texts.h"

namespace lanewise::debug {
namespace {

Outcome run_from_start(Desk& desk, const std::string& argument) {
  if (!argument.empty()) return error({}, "the program's arguments are those of 'lanewise debug'");
  return desk.is_at_first_entry && desk.session.is_stopped() ? Motion::resume_from_entry : Motion::restart;
}

Outcome resume(Desk& desk, const std::string&) {
  return desk.is_at_first_entry ? Motion::resume_from_entry : Motion::resume;
}

template <Motion motion>
Outcome move_times(Desk& desk, const std::string& argument) {
  desk.steps_left = argument.empty() ? 0 : std::max(LW_TRY(parse_number(argument)), 1U) - 1;
  return motion;
}

template <Motion motion>
Outcome leave_function(Desk& desk, const std::string&) {
  if (desk.frame + 1 >= desk.view().frames().size()) return error({}, "this is the outermost frame");
  desk.steps_left = desk.frame;
  return motion;
}

Outcome run_until(Desk& desk, const std::string& argument) {
  if (argument.empty()) return error({}, "a line or a function is needed");
  Breakpoint waypoint = LW_TRY(parse_breakpoint(desk, argument));
  waypoint.is_waypoint = true;
  desk.session.breakpoints().add(std::move(waypoint));
  return Motion::resume;
}

void show_focus(Desk& desk) {
  const std::string_view state = state_text(desk.view().standing().state);
  desk.say("{}{}{}", desk.view().invocation().description(), state.empty() ? "" : ", ", state);
  if (desk.view().frames().empty()) return;
  desk.show_frame(desk.frame = 0, false);
  desk.show_source_line(desk.location());
}

template <spv::ExecutionModel stage>
Outcome choose(Desk& desk, const std::string& argument) {
  if (argument.empty()) {
    desk.session.is_stopped()
        ? show_focus(desk)
        : desk.say("{} is chosen", desk.session.choice() ? name_of(*desk.session.choice()) : "no invocation");
    return stay;
  }
  if (argument == "any") {
    desk.session.choose(std::nullopt);
    desk.say("breakpoints now stop any invocation");
    return stay;
  }
  desk.session.choose(Choice{LW_TRY(parse_coordinates(argument)),
                             stage == spv::ExecutionModel::GLCompute ? std::nullopt : std::optional(stage)});
  return desk.session.is_stopped() ? Motion::go_to_choice : stay;
}

Outcome focus_on(Desk& desk, uint64_t invocation, std::string_view what) {
  if (invocation >= desk.session.program().invocations() || !desk.session.view(invocation).invocation().exists)
    return error({}, "there is no such {}", what);
  desk.session.set_focus(invocation);
  show_focus(desk);
  return stay;
}

Outcome switch_lane(Desk& desk, const std::string& argument) {
  const uint32_t size = desk.session.program().subgroup_size;
  const uint32_t lane = argument.empty() ? desk.session.focus() % size : LW_TRY(parse_number(argument));
  return focus_on(desk, lane < size ? desk.session.focus() / size * size + lane : UINT64_MAX, "lane in this subgroup");
}

Outcome switch_thread(Desk& desk, const std::string& argument) {
  return focus_on(desk, argument.empty() ? desk.session.focus() : LW_TRY(parse_number(argument)) - uint64_t{1},
                  "thread; 'info threads' lists them");
}

template <Motion motion>
Outcome move(Desk&, const std::string&) {
  return motion;
}

}  // namespace

std::span<const Command> motion_commands() {
  using enum Motion;
  // clang-format off
  static constexpr Command commands[] = {
      {"run", "r ", "", "run from the start", run_from_start, false},
      {"start", "", "", "run from the start, and stop at the first line", move<restart_at_entry>, false},
      {"continue", "c cont ", "", "run to the next stop", debug::resume, true, true},
      {"step", "s ", "[N]", "run to the next line, into calls", move_times<step>, true, true},
      {"next", "n ", "[N]", "run to the next line, over calls", move_times<next>, true, true},
      {"finish", "fin ", "", "run until the selected frame returns", leave_function<finish>, true, true},
      {"until", "u advance ", "PLACE", "run to a line or a function", run_until},
      {"stepi", "si ", "[N]", "run one SPIR-V instruction", move_times<step_instruction>, true, true},
      {"reverse-continue", "rc ", "", "run backwards to the last stop", move<resume_back>, false, true},
      {"reverse-step", "rs ", "[N]", "go back a line, into calls", move_times<step_back>, true, true},
      {"reverse-next", "rn ", "[N]", "go back a line, over calls", move_times<next_back>, true, true},
      {"reverse-finish", "", "", "go back to the line that made this call", leave_function<finish_back>, true, true},
      {"reverse-stepi", "rsi ", "[N]", "go back one instruction", move_times<step_instruction_back>, true, true},
      {"invocation", "", "X[,Y[,Z]] | any", "follow that one alone, and bring it to this line", choose<spv::ExecutionModel::GLCompute>, false},
      {"pixel", "", "X,Y", "the same for a pixel", choose<spv::ExecutionModel::Fragment>, false},
      {"vertex", "", "INDEX[,INSTANCE]", "the same for a vertex", choose<spv::ExecutionModel::Vertex>, false},
      {"lane", "", "N", "look at another lane of the subgroup, where it stands", switch_lane},
      {"thread", "t ", "N", "look at another invocation of the workgroup, where it stands", switch_thread},
      {"quit", "q exit ", "", "leave", move<quit>, false}};
  // clang-format on
  return commands;
}

}  // namespace lanewise::debug
