// For passes that add code at the start of a function, or look at what an entry point lists.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

// The place in the first block where code may begin. The function must have a body.
inline spirv::Instruction& after_variables(spirv::Function& function) {
  spirv::InstructionList& code = function.blocks().front().instructions();
  spirv::Instruction* position = code.first();
  for (spirv::Instruction& instruction : code) {
    if (instruction.opcode() == spv::Op::OpVariable) position = instruction.next();
  }
  return *position;
}

// The index of an OpEntryPoint's first interface operand.
inline size_t interface_start(const spirv::Instruction& entry_point) {
  return 3 + entry_point.string_operand(2).size() / 4;
}

}  // namespace lanewise::passes
