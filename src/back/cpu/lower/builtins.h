// The values of built-in inputs.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

Values builtin_value(Context& context, spv::BuiltIn builtin);

Value local_index(Context& context);
// Subgroups are consecutive runs of local indices.
Value subgroup_lane(Context& context);

// A set of a subgroup's lanes is an i64 here, and four words in SPIR-V.
Value all_lanes(Context& context);
Value lanes_below(Value lane);
Value lanes_up_to(Value lane);
Values words_of_lanes(Value lanes);

}  // namespace lanewise::cpu::lowering
