#include "spirv/interfaces.h"

#include <unordered_set>

#include "base/error.h"
#include "spirv/bits.h"

namespace lanewise::spirv {

Result<> Interfaces::complete(Instruction& entry_point) {
  std::unordered_set<Id> listed;
  for (const uint32_t id : entry_point.operands().subspan(interface_start(entry_point))) listed.insert(Id{id});

  Operands operands = Operands().add_all(entry_point.operands());
  std::vector<Id> reached = {entry_point.id_operand(1)};
  std::unordered_set<Id> seen = {reached.front()};
  for (size_t next = 0; next < reached.size(); ++next) {
    const Instruction* definition = module_.find(reached[next]);
    if (definition == nullptr) continue;
    if (must_list(*definition) && !listed.contains(reached[next])) operands.add(reached[next]);
    for (const Id id : references_of(*definition)) {
      if (seen.insert(id).second) reached.push_back(id);
    }
  }
  if (operands.words().size() >= max_instruction_words) {
    return error(module_.origin(), "the entry point '{}' uses more variables than an instruction can list",
                 entry_point.string_operand(2));
  }
  if (operands.words().size() > entry_point.operand_count())
    module_.replace(entry_point, spv::Op::OpEntryPoint, operands);
  return {};
}

bool Interfaces::must_list(const Instruction& definition) const {
  if (definition.opcode() != spv::Op::OpVariable) return false;
  const spv::StorageClass storage{definition.operand(0)};
  if (module_.version() >= version_word(1, 4)) return storage != spv::StorageClass::Function;
  return storage == spv::StorageClass::Input || storage == spv::StorageClass::Output;
}

const std::vector<Id>& Interfaces::references_of(const Instruction& definition) {
  const auto [known, is_new] = references_.try_emplace(definition.result());
  std::vector<Id>& references = known->second;
  if (!is_new) return references;
  std::unordered_set<Id> seen;
  const auto read = [&](const Instruction& user) {
    for (const Operand& operand : decoder_.operands_of(user)) {
      const Instruction* used =
          operand.kind->form == OperandForm::id ? module_.find(user.id_operand(operand.first)) : nullptr;
      if (used == nullptr || (used->opcode() != spv::Op::OpFunction && !must_list(*used))) continue;
      if (seen.insert(used->result()).second) references.push_back(used->result());
    }
  };
  read(definition);
  if (definition.opcode() != spv::Op::OpFunction) return references;
  for (const Block& block : module_.function(definition.result()).blocks()) {
    for (const Instruction& instruction : block.instructions()) read(instruction);
  }
  return references;
}

}  // namespace lanewise::spirv
