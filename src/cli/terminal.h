// Standard output and error, and a line of progress that gets out of their way. Any thread may call these.
#pragma once

#include <string_view>

namespace lanewise::cli {

void print(std::string_view text);
void print_error(std::string_view text);
bool output_was_lost();

// Whether standard error is a terminal that can redraw a line.
bool can_show_progress();
// Replaces the line of progress, which an empty text removes.
void show_progress(std::string_view text);

}  // namespace lanewise::cli
