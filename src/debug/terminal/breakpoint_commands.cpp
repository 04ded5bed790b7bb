// Breakpoints, watchpoints, and catching findings.
#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "debug/terminal/commands.h"

namespace lanewise::debug {
namespace {

std::string_view kind_text(const Breakpoint& breakpoint) {
  if (breakpoint.kind == Breakpoint::Kind::watch) return "Watchpoint";
  if (breakpoint.kind > Breakpoint::Kind::watch) return "Catchpoint";
  return breakpoint.is_temporary ? "Temporary breakpoint" : "Breakpoint";
}

// What comes before "if", and the condition.
Result<std::pair<std::string, std::string>> split_condition(const std::string& argument) {
  const std::string padded = " " + argument + " ";
  const size_t at = std::min(padded.find(" if "), padded.find(" if("));
  if (at == std::string::npos) return std::pair(argument, std::string());
  const std::string condition(trimmed(padded.substr(at + 3)));
  if (condition.empty()) return error({}, "a condition is needed after 'if'");
  return std::pair(std::string(trimmed(padded.substr(0, at))), condition);
}

Outcome announce(Desk& desk, Breakpoint breakpoint) {
  const Breakpoint& added = desk.session.breakpoints().add(std::move(breakpoint));
  desk.say("{} {}{} {}", kind_text(added), added.number, added.kind == Breakpoint::Kind::line ? " at" : ":",
           added.description());
  return stay;
}

template <bool is_temporary>
Outcome set_breakpoint(Desk& desk, const std::string& argument) {
  Breakpoint breakpoint = LW_TRY(parse_breakpoint(desk, argument));
  breakpoint.is_temporary = is_temporary;
  return announce(desk, std::move(breakpoint));
}

Outcome set_watchpoint(Desk& desk, const std::string& argument) {
  const auto [text, condition] = LW_TRY(split_condition(argument));
  const Variable value = LW_TRY(desk.session.evaluate(text, desk.session.focus(), desk.frame));
  return announce(
      desk,
      {.kind = Breakpoint::Kind::watch, .watched = LW_TRY(watched_of(value, desk.view())), .condition = condition});
}

Outcome set_catchpoint(Desk& desk, const std::string& argument) {
  if (argument == "nan") return announce(desk, {Breakpoint::Kind::non_finite});
  if (argument == "finding" || argument == "findings" || argument == "check")
    return announce(desk, {Breakpoint::Kind::finding});
  return error({}, "catch takes 'finding' or 'nan'");
}

Result<Breakpoint*> numbered(Desk& desk, const std::string& word) {
  std::list<Breakpoint>& all = desk.session.breakpoints().all();
  const auto found = std::ranges::find(all, LW_TRY(parse_number(word)), &Breakpoint::number);
  if (found == all.end()) return error({}, "there is no breakpoint {}", word);
  return &*found;
}

// All of them, if it names none.
Result<std::vector<Breakpoint*>> listed(Desk& desk, const std::string& argument) {
  std::vector<Breakpoint*> found;
  for (auto words = split_word(argument); !words.first.empty(); words = split_word(words.second))
    found.push_back(LW_TRY(numbered(desk, words.first)));
  for (Breakpoint& each : desk.session.breakpoints().all()) {
    if (argument.empty()) found.push_back(&each);
  }
  return found;
}

Outcome delete_breakpoints(Desk& desk, const std::string& argument) {
  const std::vector<Breakpoint*> doomed = LW_TRY(listed(desk, argument));
  desk.session.breakpoints().all().remove_if([&](Breakpoint& each) { return std::ranges::count(doomed, &each) != 0; });
  return stay;
}

Outcome clear_place(Desk& desk, const std::string& argument) {
  const Breakpoint place = LW_TRY(parse_breakpoint(desk, argument));
  const auto is_there = [&](const Breakpoint& each) {
    return each.kind == place.kind && each.description() == place.description();
  };
  if (desk.session.breakpoints().all().remove_if(is_there) == 0)
    return error({}, "there is no breakpoint at {}", place.description());
  return stay;
}

template <bool is_enabled>
Outcome switch_breakpoints(Desk& desk, const std::string& argument) {
  const std::vector<Breakpoint*> chosen = LW_TRY(listed(desk, argument));
  for (Breakpoint* each : chosen) each->is_enabled = is_enabled;
  return stay;
}

Outcome set_condition(Desk& desk, const std::string& argument) {
  const auto [number, condition] = split_word(argument);
  Breakpoint& breakpoint = *LW_TRY(numbered(desk, number));
  if (breakpoint.kind > Breakpoint::Kind::watch) return error({}, "a catchpoint takes no condition");
  breakpoint.condition = condition;
  return stay;
}

Outcome ignore_hits(Desk& desk, const std::string& argument) {
  const auto [number, count] = split_word(argument);
  Breakpoint& breakpoint = *LW_TRY(numbered(desk, number));
  if (breakpoint.kind > Breakpoint::Kind::watch) return error({}, "a catchpoint's hits cannot be ignored");
  breakpoint.ignored_hits = LW_TRY(parse_number(count));
  return stay;
}

}  // namespace

Result<Breakpoint> parse_breakpoint(Desk& desk, const std::string& argument) {
  const auto [place, condition] = LW_TRY(split_condition(argument));
  const Breakpoints& breakpoints = desk.session.breakpoints();
  const Location here = desk.location();
  const size_t colon = place.rfind(':');
  const std::string last = place.substr(colon + 1);
  const bool is_line = place.empty() || (!last.empty() && std::isdigit(static_cast<unsigned char>(last[0])) != 0);
  const std::string file = colon != std::string::npos                          ? place.substr(0, colon)
                           : here.source && breakpoints.is_users(*here.source) ? here.source->name
                                                                               : "";
  Breakpoint made = LW_TRY(is_line ? breakpoints.at_line(file, place.empty() ? here.line : LW_TRY(parse_number(last)))
                                   : breakpoints.at_function(last));
  made.condition = condition;
  return made;
}

void show_breakpoints(Desk& desk) {
  if (desk.session.breakpoints().all().empty()) desk.say("There are no breakpoints or watchpoints.");
  for (const Breakpoint& each : desk.session.breakpoints().all()) {
    desk.say("{:<3} {:<10} {}{}{}; hit {} time{}", each.number, kind_text(each), each.description(),
             each.condition.empty() ? "" : " if " + each.condition, each.is_enabled ? "" : "; disabled", each.hits,
             each.hits == 1 ? "" : "s");
  }
}

std::span<const Command> breakpoint_commands() {
  // clang-format off
  static constexpr Command commands[] = {
      {"break", "b br ", "[PLACE] [if EXPR]", "stop at a LINE, a FILE:LINE or a function", set_breakpoint<false>, false},
      {"tbreak", "", "[PLACE] [if EXPR]", "the same, once", set_breakpoint<true>, false},
      {"watch", "", "EXPR [if EXPR]", "stop when a variable or an element changes", set_watchpoint},
      {"catch", "", "finding | nan", "stop at each finding of the checker, or where a NaN or an infinity is made", set_catchpoint, false},
      {"condition", "", "N [EXPR]", "set or remove a breakpoint's condition", set_condition, false},
      {"ignore", "", "N COUNT", "pass over its next hits", ignore_hits, false},
      {"delete", "d ", "[N...]", "remove those breakpoints, or all", delete_breakpoints, false},
      {"clear", "", "[PLACE]", "remove those at a place", clear_place, false},
      {"disable", "dis ", "[N...]", "turn them off", switch_breakpoints<false>, false},
      {"enable", "", "[N...]", "turn them on", switch_breakpoints<true>, false}};
  // clang-format on
  return commands;
}

}  // namespace lanewise::debug
