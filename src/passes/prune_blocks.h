#pragma once

#include <lanewise/pass.h>

namespace lanewise::passes {

// Folds selections on a constant, and removes the blocks that cannot be reached. Such a block that is still a merge
// block or a continue target stays, emptied.
spirv::Changed prune_blocks(spirv::Builder& build, spirv::Function& function);

}  // namespace lanewise::passes
