// Copies of instructions under other ids, for the passes that move code.
#pragma once

#include <unordered_map>

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

// An id that is not a key stays as it is.
using Renaming = std::unordered_map<spirv::Id, spirv::Id>;
spirv::Id renamed(spirv::Id id, const Renaming& renaming);

// A copy that belongs to `to`, which may be `from`, and is in no list yet.
spirv::Instruction& copy_renamed(const spirv::Module& from, const spirv::Instruction& original,
                                 const Renaming& renaming, spirv::Module& to);
// Decorates `to` as `from` is decorated. A variable's name is copied too.
void copy_annotations(spirv::Module& module, spirv::Id from, spirv::Id to);
// A copy with the same operands and decorations, and a new result if it has one. It is in no list yet.
spirv::Instruction& duplicate(spirv::Module& module, const spirv::Instruction& original);

}  // namespace lanewise::passes
