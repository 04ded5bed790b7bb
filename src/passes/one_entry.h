// A module with one of its entry points, and only what that uses.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

Result<> keep_only_entry(spirv::Module& module, spirv::Id entry);

// Entry points of different stages may share a name. An empty one means the stage's only one, or else "main".
Result<spirv::Module> one_stage(const spirv::Module& module, std::string_view name, spv::ExecutionModel stage);

}  // namespace lanewise::passes
