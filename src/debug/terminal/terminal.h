// The debugger as gdb's users know it: commands in, and text out.
#pragma once

#include "debug/session.h"

namespace lanewise::debug {

class Console {
 public:
  // What may follow the start of a line.
  using Completer = std::function<std::vector<std::string>(std::string_view before, std::string_view word)>;

  virtual ~Console() = default;

  // Nothing at the end of the input.
  virtual std::optional<std::string> read_line(const Completer& complete) = 0;
  virtual void write(std::string_view text) = 0;
  virtual void write_error(std::string_view text) = 0;
  // A person is typing, so an empty line repeats a step.
  virtual bool is_interactive() const = 0;
  // Whether Ctrl-C has been pressed since the last call.
  virtual bool take_interrupt() = 0;
};

// Until the user quits. It gives the failure of the last run, which the user has been told of, if that ended in one.
std::optional<Failure> debug_in_terminal(Target target, Console& console);

}  // namespace lanewise::debug
