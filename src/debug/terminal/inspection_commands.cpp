// Looking at values, frames and the source.
#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "debug/terminal/commands.h"
#include "debug/texts.h"

namespace lanewise::debug {
namespace {

constexpr uint64_t most_scalars_printed = 200;
constexpr uint64_t most_scalars_listed = 16;
constexpr uint32_t lines_listed = 10;

Result<Variable> value_of(Desk& desk, const std::string& text) {
  return desk.session.evaluate(text, desk.session.focus(), desk.frame);
}

// gdb's "data[8]@4" is four elements from there on.
Result<std::string> elements_text(Desk& desk, const std::string& first, const std::string& count) {
  const std::string path = LW_TRY(value_of(desk, first)).path;
  const size_t bracket = path.rfind('[');
  if (!path.ends_with(']') || bracket == 0) return error({}, "an element of an array must come before '@'");
  const uint64_t start = LW_TRY(parse_number(path.substr(bracket + 1, path.size() - bracket - 2)));
  const uint64_t end = start + LW_TRY(parse_number(LW_TRY(value_of(desk, count)).text(1)));
  std::vector<std::string> texts;
  for (uint64_t index = start; index < end; ++index) {
    texts.push_back(LW_TRY(value_of(desk, fmt::format("{}[{}]", path.substr(0, bracket), index)))
                        .text(most_scalars_printed, desk.in_hexadecimal));
  }
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

Outcome print_value(Desk& desk, const std::string& argument) {
  if (const size_t at = argument.find('@'); at != std::string::npos) {
    desk.say("{} = {}", argument, LW_TRY(elements_text(desk, argument.substr(0, at), argument.substr(at + 1))));
    return stay;
  }
  const Variable value = LW_TRY(value_of(desk, argument));
  const std::optional<Variable> target = desk.view().dereference(value);
  desk.say("{} = {}{}", argument, value.text(most_scalars_printed, desk.in_hexadecimal),
           target ? " -> " + target->text(most_scalars_printed, desk.in_hexadecimal) : "");
  return stay;
}

Outcome print_type(Desk& desk, const std::string& argument) {
  const Variable value = LW_TRY(value_of(desk, argument));
  std::string members;
  for (uint32_t index = 0; value.layout->is_struct() && index < value.part_count(); ++index) {
    members += fmt::format(" {} {};", value.layout->part(index).type, value.layout->part(index).name);
  }
  desk.say("type = {}{}", value.layout->type, members.empty() ? "" : " {" + members + " }");
  return stay;
}

Outcome print_lanes(Desk& desk, const std::string& argument) {
  const std::string text = !argument.empty() ? argument : "true";
  desk.console.write(
      LW_TRY(lanes_text(desk.session.across_lanes(text, desk.session.focus(), desk.frame), desk.in_hexadecimal)));
  return stay;
}

Outcome add_display(Desk& desk, const std::string& argument) {
  if (!argument.empty()) {
    LW_TRY(value_of(desk, argument));
    desk.displays.push_back(argument);
  }
  desk.show_displays();
  return stay;
}

Outcome remove_display(Desk& desk, const std::string& argument) {
  if (argument.empty()) return desk.displays.clear(), stay;
  const uint32_t number = LW_TRY(parse_number(argument));
  if (number == 0 || number > desk.displays.size()) return error({}, "there is no display {}", number);
  desk.displays[number - 1].clear();
  return stay;
}

Result<size_t> count_frames(Desk& desk) {
  if (const size_t count = desk.view().frames().size()) return count;
  return error({}, "{} has {}, so it has no stack", desk.view().invocation().name(),
               state_text(desk.view().standing().state));
}

Outcome backtrace(Desk& desk, const std::string&) {
  const size_t count = LW_TRY(count_frames(desk));
  for (size_t index = 0; index < count; ++index) desk.show_frame(index, true);
  return stay;
}

// `direction` is 0 where the argument is the frame's own number.
template <int direction>
Outcome select_frame(Desk& desk, const std::string& argument) {
  const int64_t number = argument.empty() ? (direction == 0 ? desk.frame : 1) : LW_TRY(parse_number(argument));
  const int64_t index = direction == 0 ? number : static_cast<int64_t>(desk.frame) + direction * number;
  if (index < 0 || index >= static_cast<int64_t>(LW_TRY(count_frames(desk))))
    return error({}, "there is no such frame");
  desk.show_frame(desk.frame = index, true);
  desk.show_source_line(desk.location());
  desk.next_listed = {};
  return stay;
}

Outcome list_source(Desk& desk, const std::string& argument) {
  Location first = desk.next_listed;
  uint32_t count = lines_listed;
  if (const size_t comma = argument.find(','); comma != std::string::npos) {
    first = {desk.location().source, std::max(LW_TRY(parse_number(argument.substr(0, comma))), 1U)};
    count = std::max(LW_TRY(parse_number(split_word(argument.substr(comma + 1)).first)), first.line) - first.line + 1;
  } else if (!argument.empty() || !first.source) {
    const Result<uint32_t> line = parse_number(argument);
    first = argument.empty() ? desk.location()
            : line           ? Location{desk.location().source, *line}
                             : LW_TRY(parse_breakpoint(desk, argument)).location;
    first.line = std::max(first.line, lines_listed / 2 + 1) - lines_listed / 2;
  }
  if (!first.source || first.source->text.empty()) return error({}, "the source's text is not known");
  const std::string& text = first.source->text;
  const auto total = static_cast<uint32_t>(std::ranges::count(text, '\n') + !text.ends_with('\n'));
  if (first.line > total) return error({}, "{} has only {} lines", first.source->name, total);
  for (; count > 0 && first.line <= total; --count, ++first.line) desk.show_source_line(first);
  desk.next_listed = first;
  return stay;
}

void show_variables(Desk& desk, Storage storage, bool wants_arguments) {
  const std::vector<symbols::Frame> frames = desk.view().frames();
  size_t shown = 0;
  for (const Variable& each :
       desk.view().variables(desk.frame < frames.size() ? &frames[desk.frame] : nullptr, storage)) {
    if (each.is_argument != wants_arguments) continue;
    desk.say("{} {} = {}", each.layout->type, each.name, each.text(most_scalars_listed, desk.in_hexadecimal));
    ++shown;
  }
  if (shown == 0) desk.say("There are none.");
}

void show_threads(Desk& desk) {
  for (uint32_t index = 0; index < desk.session.program().invocations(); ++index) {
    const View each = desk.session.view(index);
    if (!each.invocation().exists) continue;
    const std::vector<symbols::Frame> frames = each.frames();
    const std::string_view state = state_text(each.standing().state);
    const std::string place = frames.empty()
                                  ? ""
                                  : fmt::format("{} at {}:{}{}", frames[0].function, frames[0].location.source->name,
                                                frames[0].location.line, state.empty() ? "" : ", ");
    desk.say("{} {:<4} {}  {}{}", index == desk.session.focus() ? '*' : ' ', index + 1, each.invocation().name(), place,
             state);
  }
}

Outcome show_info(Desk& desk, const std::string& argument) {
  const std::string topic = split_word(argument).first;
  const auto is = [&](std::string_view name) { return !topic.empty() && name.starts_with(topic); };
  if (is("breakpoints") || is("watchpoints")) return show_breakpoints(desk), stay;
  if (!desk.session.is_stopped()) return error({}, "the program is not running; 'run' or 'start' starts it");
  if (is("locals") || is("args")) return show_variables(desk, Storage::local, is("args")), stay;
  if (is("globals") || is("variables") || is("registers")) return show_variables(desk, Storage::global, false), stay;
  if (is("shared")) return show_variables(desk, Storage::shared, false), stay;
  if (is("buffers")) return show_variables(desk, Storage::buffer, false), stay;
  if (is("threads") || is("invocations")) return show_threads(desk), stay;
  if (is("lanes")) return print_lanes(desk, split_word(argument).second);
  if (is("frame")) return select_frame<0>(desk, "");
  return error({}, "info takes {}", fmt::join(info_topics, ", "));
}

}  // namespace

std::span<const Command> inspection_commands() {
  // clang-format off
  static constexpr Command commands[] = {
      {"print", "p call output ", "EXPR", "the value of a GLSL expression; print/x in hexadecimal, and a[i]@N for N elements", print_value},
      {"lanes", "", "EXPR", "its value in each lane of the subgroup, with the active mask", print_lanes},
      {"whatis", "ptype ", "EXPR", "its type", print_type},
      {"display", "", "EXPR", "print it at each stop", add_display},
      {"undisplay", "", "[N]", "stop doing so", remove_display, false},
      {"info", "i ", "TOPIC", "locals, args, globals, shared, buffers, threads or breakpoints", show_info, false},
      {"backtrace", "bt where ", "", "the calls in progress", backtrace},
      {"frame", "f ", "[N]", "select one of them", select_frame<0>},
      {"up", "", "[N]", "select its caller", select_frame<1>, true, true},
      {"down", "", "[N]", "select what it has called", select_frame<-1>, true, true},
      {"list", "l ", "[PLACE | FIRST,LAST]", "show the source", list_source, false, true}};
  // clang-format on
  return commands;
}

}  // namespace lanewise::debug
