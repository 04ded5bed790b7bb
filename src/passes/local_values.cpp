#include "passes/local_values.h"

#include <algorithm>

namespace lanewise::passes {

PlainTypes::PlainTypes(const spirv::Module& module) {
  const auto is_plain = [&](const spirv::Instruction& type) {
    switch (type.opcode()) {
      case spv::Op::OpTypeBool:
      case spv::Op::OpTypeInt:
      case spv::Op::OpTypeFloat:
      case spv::Op::OpTypeVector:
      case spv::Op::OpTypeMatrix: return true;
      case spv::Op::OpTypeArray: return contains(type.id_operand(0));
      case spv::Op::OpTypePointer:
        return spv::StorageClass{type.operand(0)} == spv::StorageClass::PhysicalStorageBuffer;
      case spv::Op::OpTypeStruct:
        return std::ranges::all_of(type.operands(), [&](uint32_t member) { return contains(spirv::Id{member}); });
      default: return false;
    }
  };
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (is_plain(global)) types_.insert(global.result());
  }
}

bool is_debug_op(const spirv::Module& module, const spirv::Instruction& instruction, DebugOp op) {
  if (instruction.opcode() != spv::Op::OpExtInst || DebugOp{instruction.operand(1)} != op) return false;
  const std::string set = module.at(instruction.id_operand(0)).string_operand(0);
  return set.starts_with("NonSemantic.Shader.DebugInfo.") || set == "OpenCL.DebugInfo.100";
}

}  // namespace lanewise::passes
