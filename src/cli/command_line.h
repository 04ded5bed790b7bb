// The flags of every command, and their help.
#pragma once

#include "cli/status.h"

namespace lanewise::cli {

Status run_command_line(int argc, const char* const* argv);

}  // namespace lanewise::cli
