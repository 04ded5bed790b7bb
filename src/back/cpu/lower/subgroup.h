// Looking at other lanes of the subgroup. A set of lanes is an i64.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// The active lanes in which the condition holds.
Value ballot(Context& context, Value condition);
// From any lane, active or not, modulo the subgroup's size.
Value shuffle(Context& context, Value value, Value lane);
Value has_lane(Value lanes, Value lane);

}  // namespace lanewise::cpu::lowering
