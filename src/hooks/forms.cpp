#include "hooks/forms.h"

#include <llvm/IR/Type.h>

#include "spirv/bits.h"

namespace lanewise::codegen {

Form Form::of(const spirv::Module& module, spirv::Id type) {
  Form form;
  return form.add(module, type) ? form : Form();
}

Form Form::of(const llvm::Type* scalars, size_t count) {
  using enum spv::Op;
  const uint32_t bits = scalars->getScalarSizeInBits();
  Form form;
  form.steps_.push_back({bits == 1 ? OpTypeBool : scalars->isFPOrFPVectorTy() ? OpTypeFloat : OpTypeInt, bits});
  if (count > 1) form.steps_.push_back({OpTypeVector, static_cast<uint32_t>(count)});
  return form;
}

bool Form::add(const spirv::Module& module, spirv::Id type) {
  using enum spv::Op;
  const spirv::Instruction& declared = module.at(type);
  Step step = {declared.opcode()};
  switch (step.opcode) {
    case OpTypeBool: break;
    case OpTypeInt:
    case OpTypeFloat: step = {step.opcode, declared.operand(0), spirv::is_signed_type(declared)}; break;
    case OpTypeVector:
    case OpTypeMatrix:
    case OpTypeArray:
      if (!add(module, declared.id_operand(0))) return false;
      step.size = step.opcode == OpTypeArray ? module.scalar_constant_bits(declared.id_operand(1)).value_or(1)
                                             : declared.operand(1);
      break;
    case OpTypeStruct:
      for (; step.size < declared.operand_count(); ++step.size) {
        if (!add(module, declared.id_operand(step.size))) return false;
      }
      break;
    default: return false;
  }
  steps_.push_back(step);
  return true;
}

spirv::Id Form::declare(spirv::Builder& build, std::map<std::vector<spirv::Id>, spirv::Id>& structs) const {
  using enum spv::Op;
  std::vector<spirv::Id> made;
  for (const auto& [opcode, size, is_signed] : steps_) {
    switch (opcode) {
      case OpTypeBool: made.push_back(build.bool_type()); break;
      case OpTypeInt: made.push_back(is_signed ? build.int_type(size) : build.uint_type(size)); break;
      case OpTypeFloat: made.push_back(build.float_type(size)); break;
      case OpTypeVector: made.back() = build.vector_type(made.back(), size); break;
      case OpTypeMatrix: made.back() = build.matrix_type(made.back(), size); break;
      case OpTypeArray: made.back() = build.array_type(made.back(), build.uint_constant(size)); break;
      default: {
        const std::vector members(made.end() - size, made.end());
        made.resize(made.size() - size);
        spirv::Id& type = structs[members];
        if (type == spirv::Id::none) type = build.struct_type(members);
        made.push_back(type);
      }
    }
  }
  return made.back();
}

}  // namespace lanewise::codegen
