// How a byte offset moves with one input, where that is a constant. It only guides choices, as a shift may round.
#pragma once

#include <optional>

#include "back/cpu/opt/counted_loop.h"

namespace lanewise::cpu::lane {

using Slope = std::optional<int64_t>;

// From the slopes of its operands.
Slope slope_of(const Node& node, const NodeMap<Slope>& slopes);
// Sets the slopes of a loop's values from turn to turn. Those from before the loop must be 0.
void find_slopes_per_turn(const Node& loop, const CountedLoop& counted, NodeMap<Slope>& slopes);

}  // namespace lanewise::cpu::lane
