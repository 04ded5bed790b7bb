#include "passes/null_values.h"

#include <algorithm>

namespace lanewise::passes {

bool has_null(const spirv::Module& module, spirv::Id type) {
  using spv::Capability;
  const spirv::Instruction& definition = module.at(type);
  switch (definition.opcode()) {
    case spv::Op::OpTypeBool: return true;
    case spv::Op::OpTypeInt:
      return definition.operand(0) >= 32 ||
             module.has_capability(definition.operand(0) == 8 ? Capability::Int8 : Capability::Int16);
    case spv::Op::OpTypeFloat: return definition.operand(0) >= 32 || module.has_capability(Capability::Float16);
    case spv::Op::OpTypePointer:
      return spv::StorageClass{definition.operand(0)} != spv::StorageClass::PhysicalStorageBuffer;
    case spv::Op::OpTypeVector:
    case spv::Op::OpTypeMatrix:
    case spv::Op::OpTypeArray: return has_null(module, definition.id_operand(0));
    case spv::Op::OpTypeStruct:
      return std::ranges::all_of(definition.operands(),
                                 [&](uint32_t member) { return has_null(module, spirv::Id{member}); });
    default: return false;
  }
}

}  // namespace lanewise::passes
