#pragma once

#include <optional>

#include "back/cpu/opt/structure.h"

namespace lanewise::cpu::lane {

// How often the loop starts again at most, if constants alone show that to be no more than `limit`.
std::optional<uint32_t> trip_count(const Node& loop, const Structure& structure, uint32_t limit);

}  // namespace lanewise::cpu::lane
