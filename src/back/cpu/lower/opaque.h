// What an embedder's hooks will emit: opaque calls, and reads of constants.
#pragma once

#include "back/cpu/lower/operation.h"

namespace lanewise::cpu::lowering {

// Of the sets in spirv/opaque.h.
bool lower_opaque_call(const Operation& op, uint32_t number);

// Whether what it points to comes from the embedder's hook, and not from memory. Out of bounds, it is still zero.
bool is_fetched(const Context& context, const Pointer& pointer);
Values fetch(Context& context, Pointer pointer);

}  // namespace lanewise::cpu::lowering
