// Moving values to and from memory.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// Of a pointee that is not large.
Values load(Context& context, const Pointer& pointer);
void store(Context& context, const Pointer& pointer, const Values& scalars);

// Of any pointee.
Operand read(Context& context, const Pointer& pointer);
void write(Context& context, const Pointer& pointer, Id value);
// The two must have the same parts, in any layouts.
void copy(Context& context, const Pointer& target, const Pointer& source);

// New memory for each invocation.
Pointer allocate_local(Context& context, Id type);

// Runs `body` for first, first + step, and so on below `end`.
void count_up(Context& context, Value first, uint32_t end, uint32_t step, const std::function<void(Value)>& body);

}  // namespace lanewise::cpu::lowering
