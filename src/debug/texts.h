// What the terminal and DAP say alike.
#pragma once

#include "debug/session.h"

namespace lanewise::debug {

// "at a barrier", "inactive" and so on; empty for one that is running.
std::string_view state_text(Standing::State state);

// A line with the active mask, and a line for each lane.
Result<std::string> lanes_text(const std::vector<Session::InLane>& lanes, bool in_hexadecimal);

// What ends the word before it in an expression.
constexpr std::string_view word_breaks = " \t()+-*/=<>!&|^~?,";
// The names and members that the start of a path may go on as.
std::vector<std::string> completions(const Session& session, std::string_view word, uint32_t invocation, size_t frame);

// "1,2,3", "1 2" or "(5, 0, 0)".
Result<symbols::Coordinates> parse_coordinates(std::string_view text);

}  // namespace lanewise::debug
