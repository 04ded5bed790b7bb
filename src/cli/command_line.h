// The flags of every command, and their help.
#pragma once

#include "cli/commands.h"

namespace lanewise::cli {

Status run_command_line(int argc, const char* const* argv);

// What `lanewise debug` takes.
Result<DebugArguments> parse_debug_arguments(const std::string& file, const std::vector<std::string>& rest);

}  // namespace lanewise::cli
