// From SPIR-V's structured graph of blocks to the lane IR's tree, with every call inlined.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

void lower_entry_function(Context& context);

}  // namespace lanewise::cpu::lowering
