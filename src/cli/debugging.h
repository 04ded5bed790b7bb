// What `debug` and `dap` share: a program for the debugger, from the flags of `run`.
#pragma once

#include "cli/commands.h"
#include "debug/target.h"

namespace lanewise::cli {

Result<debug::Target> debug_target(const DebugArguments& arguments);

}  // namespace lanewise::cli
