// Gives each variable its memory and its first value.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// All that the entry point uses, at the start of the kernel.
void declare_globals(Context& context);
void declare_local(Context& context, const Instruction& variable);

// A pointer to the block if the descriptor is a buffer, and otherwise the handle.
Operand descriptor_operand(Context& context, const Handle& handle);
// Whether other threads may use the resource while this one does.
bool is_coherent(const Context& context, const Handle& handle);

}  // namespace lanewise::cpu::lowering
