// Moving values to and from memory.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// Calls `access` for the place that the pointer names, and returns what it does. For a device address there are two
// places, and at most one of them is valid in each lane.
Values access_through(Context& context, const Pointer& pointer,
                      const std::function<Values(const lane::Address&)>& access);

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

// `values`, or in the lanes where the condition holds, those that `others` makes. It runs only there.
Values replaced_if(Value condition, const Values& values, const std::function<Values()>& others);

// Runs `body` for first, first + step, and so on below `end`.
void count_up(Context& context, Value first, uint32_t end, uint32_t step, const std::function<void(Value)>& body);

}  // namespace lanewise::cpu::lowering
