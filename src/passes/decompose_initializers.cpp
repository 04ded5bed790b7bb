// A store is a use, so an entry point stores only the variables that it may use: those that it lists, and before
// SPIR-V 1.4 every Private one. Workgroup variables are for zero_workgroup_memory.
#include <set>

#include <lanewise/passes.h>

#include "base/error.h"
#include "passes/editing.h"
#include "spirv/interfaces.h"

namespace lanewise::passes {
namespace {

struct Initialization {
  spirv::Id variable;
  spirv::Id value;
};

std::vector<Initialization> take_initializers(spirv::Module& module, spirv::InstructionList& list) {
  std::vector<Initialization> taken;
  for (spirv::Instruction& variable : list) {
    if (variable.opcode() != spv::Op::OpVariable || variable.operand_count() < 2) continue;
    using enum spv::StorageClass;
    const spv::StorageClass storage{variable.operand(0)};
    if (storage != Output && storage != Private && storage != Function) continue;
    taken.push_back({variable.result(), variable.id_operand(1)});
    module.replace(variable, spv::Op::OpVariable, spirv::Operands{storage});
  }
  return taken;
}

std::vector<Initialization> stored_by(const spirv::Module& module, spirv::Id function,
                                      std::vector<Initialization> globals) {
  std::set<uint32_t> listed;
  bool is_entry = false;
  for (const spirv::Instruction& entry : module.section(spirv::Section::entry_points)) {
    if (entry.id_operand(1) != function) continue;
    is_entry = true;
    for (const uint32_t id : entry.operands().subspan(interface_start(entry))) listed.insert(id);
  }
  std::erase_if(globals, [&](const Initialization& global) {
    const bool needs_listing = module.version() >= spirv::version_word(1, 4) ||
                               spv::StorageClass{module.at(global.variable).operand(0)} == spv::StorageClass::Output;
    return !is_entry || (needs_listing && !listed.contains(static_cast<uint32_t>(global.variable)));
  });
  return globals;
}

}  // namespace

Result<Changed> decompose_initializers(spirv::Module& module) {
  const std::vector<Initialization> globals = take_initializers(module, module.section(spirv::Section::globals));
  Changed changed = spirv::changed_if(!globals.empty());
  spirv::Builder build(module);
  for (spirv::Function& function : module.functions()) {
    if (function.blocks().empty()) continue;
    spirv::Block& first = function.blocks().front();
    build.insert_before(first, after_variables(function));
    for (const auto& stores :
         {stored_by(module, function.id(), globals), take_initializers(module, first.instructions())}) {
      for (const auto& [variable, value] : stores) build.store(variable, value);
      changed |= spirv::changed_if(!stores.empty());
    }
  }
  LW_TRY(build.finish());
  return changed;
}

}  // namespace lanewise::passes
