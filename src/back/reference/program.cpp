#include "back/reference/program.h"

#include "base/error.h"

namespace lanewise::reference {

std::array<uint32_t, 3> Program::local_id(uint32_t local_index) const {
  const auto [width, height, depth] = entry.workgroup_size;
  if (local_index < width) return {local_index, 0, 0};
  return {local_index % width, local_index / width % height, local_index / width / height};
}

std::array<uint32_t, 3> Program::global_id(const std::array<uint32_t, 3>& group, uint32_t local_index) const {
  std::array<uint32_t, 3> id = local_id(local_index);
  for (size_t axis = 0; axis < id.size(); ++axis) id[axis] += group[axis] * entry.workgroup_size[axis];
  return id;
}

Location Program::location_of(const Operation& operation) const {
  const spirv::Instruction* line = operation.line;
  if (line == nullptr) return module.location_of(*operation.instruction);
  if (line->opcode() == spv::Op::OpLine) return module.location_of_line(*line);

  // A DebugLine names a DebugSource, which names the file, and gives its numbers as constants.
  const auto number = [&](size_t operand) {
    return static_cast<uint32_t>(module.scalar_constant_bits(line->id_operand(operand)).value_or(0));
  };
  Location location = module.origin();
  const spirv::Instruction& source = module.at(line->id_operand(2));
  const bool names_file = source.opcode() == spv::Op::OpExtInst && source.operand_count() > 2;
  const spirv::Instruction* file = names_file ? module.find(source.id_operand(2)) : nullptr;
  if (file != nullptr && file->opcode() == spv::Op::OpString) {
    const std::string name = file->string_operand(0);
    if (!location.source || location.source->name != name) location = in_file(name);
  }
  return {location.source, number(3), number(5)};
}

}  // namespace lanewise::reference
