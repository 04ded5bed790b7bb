// Reading one instruction of NonSemantic.Shader.DebugInfo.100. No validator checks these closely, so whatever is absent
// or of the wrong kind reads as nothing.
#pragma once

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

class DebugRecord {
 public:
  DebugRecord(const Module& module, const Instruction* instruction) : module_(&module) {
    if (instruction == nullptr || instruction->opcode() != spv::Op::OpExtInst) return;
    if (module.at(instruction->id_operand(0)).string_operand(0) == "NonSemantic.Shader.DebugInfo.100")
      at_ = instruction;
  }
  DebugRecord(const Module& module, Id id) : DebugRecord(module, module.find(id)) {}

  bool is(NonSemanticShaderDebugInfo100Instructions kind) const { return at_ != nullptr && at_->operand(1) == kind; }
  Id own_id() const { return at_ != nullptr ? at_->result() : Id::none; }

  // Operands count from the first after the set and the instruction's number.
  size_t size() const { return at_ != nullptr ? at_->operand_count() - 2 : 0; }
  Id id(size_t index) const { return index < size() ? at_->id_operand(index + 2) : Id::none; }
  uint32_t number(size_t index) const {
    return module_->find(id(index)) != nullptr ? module_->scalar_constant_bits(id(index)).value_or(0) : 0;
  }
  std::string text(size_t index) const {
    const Instruction* string = module_->find(id(index));
    return string != nullptr && string->opcode() == spv::Op::OpString ? string->string_operand(0) : "";
  }
  DebugRecord record(size_t index) const { return {*module_, id(index)}; }

 private:
  const Module* module_;
  const Instruction* at_ = nullptr;
};

}  // namespace lanewise::spirv
