#include "back/cpu/lower/usage.h"

#include <lanewise/spirv/control_flow.h>

#include "spirv/newer.h"
#include "spirv/operands.h"

namespace lanewise::cpu::lowering {
namespace {

using spirv::Id;
using spirv::Instruction;
using enum spv::Op;

class Survey {
 public:
  explicit Survey(const spirv::Module& module) : module_(module), decoder_(module) {}

  Usage run(Id entry_function) {
    note_zeroed_shared_variables(entry_function);
    for (const Id function : spirv::call_tree(module_, entry_function)) {
      for (const spirv::Block& block : module_.function(function).blocks()) {
        for (const Instruction& instruction : block.instructions()) visit(instruction);
      }
    }
    std::erase_if(usage_.constant_variables, [&](const auto& entry) { return changing_.contains(entry.first); });
    return std::move(usage_);
  }

 private:
  void note_variable(const Instruction& variable) {
    if (!usage_.variables.insert(variable.result()).second) return;
    const spv::StorageClass storage{variable.operand(0)};
    if (storage != spv::StorageClass::Function && storage != spv::StorageClass::Private) {
      changing_.insert(variable.result());
    }
    if (variable.operand_count() < 2) return;
    note_assignment(variable.result(), variable.id_operand(1));
    const Instruction& initializer = module_.at(variable.id_operand(1));
    if (initializer.opcode() == OpVariable) note_variable(initializer);
  }

  // One that the code never names still clears the blocks that it overlaps.
  void note_zeroed_shared_variables(Id entry_function) {
    for (const Instruction& entry : module_.section(spirv::Section::entry_points)) {
      if (entry.id_operand(1) != entry_function) continue;
      for (const spirv::Operand& operand : decoder_.operands_of(entry)) {
        if (operand.kind->form != spirv::OperandForm::id) continue;
        const Instruction& listed = module_.at(entry.id_operand(operand.first));
        const bool is_initialized = listed.opcode() == OpVariable && listed.operand_count() > 1;
        if (is_initialized && spv::StorageClass{listed.operand(0)} == spv::StorageClass::Workgroup)
          note_variable(listed);
      }
    }
  }

  void note_assignment(Id variable, Id value) {
    const bool is_same = usage_.constant_variables.emplace(variable, value).first->second == value;
    if (!is_same || module_.at(value).opcode() != OpConstantComposite) changing_.insert(variable);
  }

  void visit(const Instruction& instruction) {
    if (only_describes(instruction)) return;
    for (const spirv::Operand& operand : decoder_.operands_of(instruction)) {
      if (operand.kind->form != spirv::OperandForm::id) continue;
      const Instruction& used = module_.at(instruction.id_operand(operand.first));
      if (used.opcode() == OpVariable) {
        note_variable(used);
        note_use(instruction, operand.first, used.result());
      } else if (const auto root = roots_.find(used.result()); root != roots_.end()) {
        note_use(instruction, operand.first, root->second);
      }
    }
  }

  void note_use(const Instruction& user, size_t operand, Id variable) {
    const spv::Op opcode = user.opcode();
    if (opcode == OpAccessChain || opcode == OpInBoundsAccessChain) {
      roots_.emplace(user.result(), variable);
    } else if (opcode == OpStore && operand == 0 && user.id_operand(0) == variable) {
      note_assignment(variable, user.id_operand(1));
    } else if (opcode != OpLoad) {
      changing_.insert(variable);
    }
  }

  bool only_describes(const Instruction& instruction) const {
    return spirv::is_extended_instruction(instruction.opcode()) &&
           is_debug_info(module_.at(instruction.id_operand(0)).string_operand(0));
  }

  const spirv::Module& module_;
  spirv::OperandDecoder decoder_;
  Usage usage_;
  std::unordered_map<Id, Id> roots_;  // the variable of each access chain
  std::unordered_set<Id> changing_;
};

}  // namespace

bool is_debug_info(std::string_view set) {
  // Printing is non-semantic too, but whoever wrote it wants to see it.
  if (set == "NonSemantic.DebugPrintf") return false;
  return set.starts_with("NonSemantic.") || set == "DebugInfo" || set == "OpenCL.DebugInfo.100";
}

Usage find_usage(const spirv::Module& module, Id entry_function) { return Survey(module).run(entry_function); }

}  // namespace lanewise::cpu::lowering
