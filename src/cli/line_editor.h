// The debugger's console: libedit on a terminal, and plain lines from anything else.
#pragma once

#include "debug/terminal/terminal.h"

namespace lanewise::cli {

// There may be one at a time. On a terminal it takes Ctrl-C over.
std::unique_ptr<debug::Console> open_console();

}  // namespace lanewise::cli
