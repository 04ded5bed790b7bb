// A guard for the validator, whose time grows with the cube of the depth to which control flow nests.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// Refuses selections and loops past limits::construct_depth. The module need not be valid.
Result<> check_nesting(const Module& module);

}  // namespace lanewise::spirv
