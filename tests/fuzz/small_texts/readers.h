// Each gives a text to one of the small parsers, and uses what comes of it.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::test {

// A shader with something of every kind to name: its members, constants, globals and locals.
spirv::Module named_things(bool has_debug_info = false);
std::vector<std::string> lines_of(std::string_view text);

// Each line is one of --set, --out, --in, --size and --groups: its first letter or 'z' for --size, and its value.
void read_run_options(std::string_view text);
void read_pass_list(std::string_view text);

void read_debugger_commands(std::string_view text);
void read_dap_frames(std::string_view text);
// Each line is the JSON of a request to a stopped program.
void read_dap_requests(std::string_view text);

}  // namespace lanewise::test
