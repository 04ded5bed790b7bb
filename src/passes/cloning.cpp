#include "passes/cloning.h"

#include <lanewise/spirv/uses.h>

namespace lanewise::passes {

spirv::Id renamed(spirv::Id id, const Renaming& renaming) {
  const auto found = renaming.find(id);
  return found != renaming.end() ? found->second : id;
}

spirv::Instruction& copy_renamed(const spirv::Module& from, const spirv::Instruction& original,
                                 const Renaming& renaming, spirv::Module& to) {
  std::vector<uint32_t> operands(original.operands().begin(), original.operands().end());
  spirv::for_each_id_operand(from, original, [&](size_t index) {
    operands[index] = static_cast<uint32_t>(renamed(original.id_operand(index), renaming));
  });
  return to.create(original.opcode(), renamed(original.type(), renaming), renamed(original.result(), renaming),
                   operands, original.assembly_line());
}

void copy_annotations(spirv::Module& module, spirv::Id from, spirv::Id to) {
  const auto annotations = module.annotations(from);
  for (const spirv::Instruction* annotation : std::vector(annotations.begin(), annotations.end())) {
    const spv::Op opcode = annotation->opcode();
    if (opcode == spv::Op::OpName && module.at(from).opcode() != spv::Op::OpVariable) continue;
    const spirv::Operands operands = opcode == spv::Op::OpGroupDecorate
                                         ? spirv::Operands{annotation->operand(0), to}
                                         : spirv::Operands{to}.add_all(annotation->operands().subspan(1));
    module.add_to_section(module.create(opcode, spirv::Id::none, spirv::Id::none, operands));
  }
}

spirv::Instruction& duplicate(spirv::Module& module, const spirv::Instruction& original) {
  const spirv::Id result = original.result() != spirv::Id::none ? module.new_id() : spirv::Id::none;
  if (result != spirv::Id::none) copy_annotations(module, original.result(), result);
  return module.create(original.opcode(), original.type(), result, original.operands(), original.assembly_line());
}

}  // namespace lanewise::passes
