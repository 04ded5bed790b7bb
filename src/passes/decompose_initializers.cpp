// A store is a use, so an entry point stores only the variables that it may use: those that it lists, and before
// SPIR-V 1.4 every Private one. Workgroup variables are for zero_workgroup_memory.
#include <algorithm>
#include <set>

#include <lanewise/passes.h>

#include "passes/entry_code.h"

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

// Entry points that share the function come to list the same variables.
std::vector<Initialization> stored_by(spirv::Module& module, spirv::Id function, const std::vector<Initialization>& globals) {
  std::map<spirv::Instruction*, std::set<uint32_t>> interfaces;
  for (spirv::Instruction& entry : module.section(spirv::Section::entry_points)) {
    if (entry.id_operand(1) != function) continue;
    const auto listed = entry.operands().subspan(interface_start(entry));
    interfaces[&entry] = {listed.begin(), listed.end()};
  }

  std::vector<Initialization> stored;
  for (const Initialization& global : globals) {
    const bool needs_listing = module.version() >= spirv::version_word(1, 4) ||
                               spv::StorageClass{module.at(global.variable).operand(0)} == spv::StorageClass::Output;
    const auto may_use = [&](const auto& each) { return !needs_listing || each.second.contains(static_cast<uint32_t>(global.variable)); };
    if (std::ranges::none_of(interfaces, may_use)) continue;
    stored.push_back(global);
    for (const auto& each : interfaces) {
      if (may_use(each)) continue;
      module.replace(*each.first, spv::Op::OpEntryPoint, spirv::Operands().add_all(each.first->operands()).add(global.variable));
    }
  }
  return stored;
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
    for (const auto& stores : {stored_by(module, function.id(), globals), take_initializers(module, first.instructions())}) {
      for (const auto& [variable, value] : stores) build.store(variable, value);
      changed |= spirv::changed_if(!stores.empty());
    }
  }
  return changed;
}

}  // namespace lanewise::passes
