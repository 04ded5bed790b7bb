// The limits on what a function would be with every call inlined, checked without inlining any.
// The module need not be valid: a call that closes a cycle, or that names no function, adds nothing.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// Refuses calls past limits::nesting_depth. The validator's time grows with the square of a chain of them.
Result<> check_call_depth(const Module& module);

// Refuses a function past limits::inlined_operations.
Result<> check_inlined_size(const Module& module, Id function);

}  // namespace lanewise::spirv
