// What several passes ask of a module, or do to it.
#pragma once

#include <utility>

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

// Returns whether there was any.
template <typename Unwanted>
bool erase_where(spirv::Module& module, spirv::Section section, const Unwanted& is_unwanted) {
  spirv::InstructionList& list = module.section(section);
  bool has_erased = false;
  for (spirv::Instruction* next = list.first(); next != nullptr;) {
    spirv::Instruction& each = *std::exchange(next, next->next());
    if (!is_unwanted(each)) continue;
    module.erase(list, each);
    has_erased = true;
  }
  return has_erased;
}

// The place in the first block where code may begin. The function must have a body.
inline spirv::Instruction& after_variables(spirv::Function& function) {
  spirv::InstructionList& code = function.blocks().front().instructions();
  spirv::Instruction* position = code.first();
  for (spirv::Instruction& instruction : code) {
    if (instruction.opcode() == spv::Op::OpVariable) position = instruction.next();
  }
  return *position;
}

inline spirv::Id pointee_of(const spirv::Module& module, spirv::Id pointer) {
  return module.at(module.at(pointer).type()).id_operand(1);
}

}  // namespace lanewise::passes
