// What can be checked and settled only once the whole shader has been read.
#pragma once

#include "front/glsl/check/context.h"

namespace lanewise::glsl {

// Makes the function the unit's entry, checks what it calls, and gives bindings to what it uses.
// For an expression, the globals that it does not reach are not initialised.
void link(Context& context, Function& entry, bool is_expression);

// locations.cpp: checks the places of inputs and outputs, and gives some to those that have none.
void assign_locations(Context& context);
void assign_feedback_offsets(Context& context);

}  // namespace lanewise::glsl
