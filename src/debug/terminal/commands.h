// The terminal's commands, and what they work on.
#pragma once

#include <fmt/core.h>

#include "debug/terminal/terminal.h"

namespace lanewise::debug {

// How the program is to go on; nothing for a command that leaves it stopped.
using Outcome = Result<std::optional<Motion>>;
constexpr std::optional<Motion> stay;

struct Desk {
  template <typename... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    console.write(fmt::format(format, std::forward<Args>(args)...) + "\n");
  }

  View view() const { return session.view(session.focus()); }
  // That of the selected frame, or else the main file with no line.
  Location location() const;
  // "#1  blur (x=1, y=2) at blur.comp:12"
  void show_frame(size_t index, bool has_number);
  void show_source_line(const Location& location);
  void show_displays();

  Session& session;
  Console& console;
  size_t frame = 0;
  bool is_at_first_entry = true;
  uint32_t steps_left = 0;  // of "next 5"
  Location next_listed = {};
  std::vector<std::string> displays = {};
  bool in_hexadecimal = false;  // for the command at hand, as after "print/x"
};

struct Command {
  std::string_view name;
  std::string_view short_names;  // with a space after each
  std::string_view arguments;
  std::string_view help;
  Outcome (*run)(Desk& desk, const std::string& argument);
  bool needs_stop = true;
  bool repeats = false;
};

constexpr std::string_view info_topics[] = {"locals", "args", "globals", "shared", "buffers", "threads", "breakpoints"};

std::span<const Command> motion_commands();
std::span<const Command> breakpoint_commands();
std::span<const Command> inspection_commands();

// A line, FILE:LINE or a function, and perhaps "if CONDITION".
Result<Breakpoint> parse_breakpoint(Desk& desk, const std::string& argument);
void show_breakpoints(Desk& desk);

Result<uint32_t> parse_number(std::string_view text);
// The first word, and the rest.
std::pair<std::string, std::string> split_word(std::string_view text);

}  // namespace lanewise::debug
