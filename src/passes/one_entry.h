// A module with one of its entry points, and only what that uses.
#pragma once

#include <utility>

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

template <typename Unwanted>
void erase_where(spirv::Module& module, spirv::Section section, const Unwanted& is_unwanted) {
  spirv::InstructionList& list = module.section(section);
  for (spirv::Instruction* next = list.first(); next != nullptr;) {
    spirv::Instruction& each = *std::exchange(next, next->next());
    if (is_unwanted(each)) module.erase(list, each);
  }
}

Result<> keep_only_entry(spirv::Module& module, spirv::Id entry);

// Entry points of different stages may share a name. An empty one means the stage's only one, or else "main".
Result<spirv::Module> one_stage(const spirv::Module& module, std::string_view name, spv::ExecutionModel stage);

}  // namespace lanewise::passes
