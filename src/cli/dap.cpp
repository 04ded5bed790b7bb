// lanewise dap: the Debug Adapter Protocol on standard input and output.
#include <unistd.h>

#include "base/error.h"
#include "cli/command_line.h"
#include "cli/debugging.h"
#include "cli/terminal.h"
#include "debug/dap/adapter.h"

namespace lanewise::cli {

Result<Status> dap() {
  // Nothing but the protocol may reach the client's pipe.
  const int protocol = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::optional<DivertedOutput> diversion;
  const auto load = [&](const std::string& program, const std::vector<std::string>& rest,
                        const debug::AdapterHost::Output& output) -> Result<debug::Target> {
    diversion.emplace(output);
    return debug_target(LW_TRY(parse_debug_arguments(program, rest)));
  };
  LW_TRY(debug::serve_dap(
      {STDIN_FILENO, protocol, load, [](Failure failure) { return static_cast<int>(status_of(failure)); }}));
  return Status::success;
}

}  // namespace lanewise::cli
