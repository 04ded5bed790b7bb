// Refuses a script whose calls explode, before the emitter spends time and memory on inlining them.
#pragma once

#include "front/rs/tree.h"

namespace lanewise::rs {

// Throws a Refusal past limits::inlined_operations. It counts only the script's own code; the emitter counts all.
void check_inlined_size(const Unit& unit);

}  // namespace lanewise::rs
