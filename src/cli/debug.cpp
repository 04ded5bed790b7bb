// lanewise debug: the debugger in a terminal, or on commands from a pipe.
#include "base/error.h"
#include "cli/debugging.h"
#include "cli/line_editor.h"

namespace lanewise::cli {

Result<Status> debug(const DebugArguments& arguments) {
  debug::Target target = LW_TRY(debug_target(arguments));
  const std::optional<Failure> failure = debug::debug_in_terminal(std::move(target), *open_console());
  return failure ? status_of(*failure) : Status::success;
}

}  // namespace lanewise::cli
