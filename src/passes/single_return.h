// Reshapes functions so that their bodies can stand in for calls.
#pragma once

#include <lanewise/spirv/builder.h>

#include "passes/local_values.h"

namespace lanewise::passes {

// Leaves the function with one return, outside every construct, and no OpUnreachable that a construct leads to.
// False, with nothing changed, if its returns choose between values that no variable can hold, such as images.
Result<bool> make_single_return(spirv::Builder& build, const PlainTypes& plain, spirv::Function& function);

// After branches have changed: puts blocks after their dominators, brings values to the uses that they no longer
// dominate, and repeats each OpSampledImage in the blocks that use it.
Result<> repair_dominance(spirv::Builder& build, const PlainTypes& plain, spirv::Function& function);

}  // namespace lanewise::passes
