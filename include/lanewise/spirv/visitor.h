// Read-only walks of a module, in the order of its binary. To change it on the way, see transformer.h.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// Each hook walks all that is inside by default. An override calls the base to go inside, or returns to skip it.
class Visitor {
 public:
  virtual ~Visitor() = default;

  virtual void visit_module(const Module& module) {
    for (size_t index = 0; index < section_count; ++index) {
      const auto section = static_cast<Section>(index);
      visit_section(section, module.section(section));
    }
    for (const Function& function : module.functions()) visit_function(function);
  }

  virtual void visit_section(Section /*section*/, const InstructionList& instructions) { visit_all(instructions); }

  virtual void visit_function(const Function& function) {
    visit_instruction(function.definition());
    visit_all(function.header());
    for (const Block& block : function.blocks()) visit_block(block);
    visit_instruction(function.end_marker());
    visit_all(function.trailer());
  }

  virtual void visit_block(const Block& block) {
    visit_instruction(block.label());
    visit_all(block.instructions());
    visit_all(block.trailer());
  }

  virtual void visit_instruction(const Instruction& /*instruction*/) {}

 private:
  void visit_all(const InstructionList& instructions) {
    for (const Instruction& instruction : instructions) visit_instruction(instruction);
  }
};

// Calls hook(const Instruction&) for every instruction.
template <typename Hook>
void visit_each(const Module& module, Hook&& hook) {
  module.for_each_instruction(hook);
}

// Likewise, for those with one opcode.
template <typename Hook>
void visit_each(const Module& module, spv::Op opcode, Hook&& hook) {
  module.for_each_instruction([&](const Instruction& instruction) {
    if (instruction.opcode() == opcode) hook(instruction);
  });
}

}  // namespace lanewise::spirv
