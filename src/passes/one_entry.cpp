#include "passes/one_entry.h"

#include <lanewise/passes.h>
#include <lanewise/spirv/reflect.h>

#include "base/error.h"
#include "passes/editing.h"
#include "spirv/grammar.h"

namespace lanewise::passes {

Result<> keep_only_entry(spirv::Module& module, spirv::Id entry) {
  erase_where(module, spirv::Section::entry_points,
              [&](const spirv::Instruction& each) { return each.id_operand(1) != entry; });
  erase_where(module, spirv::Section::execution_modes,
              [&](const spirv::Instruction& each) { return each.id_operand(0) != entry; });
  LW_TRY(remove_dead_code(module));
  return {};
}

Result<spirv::Module> one_stage(const spirv::Module& module, std::string_view name, spv::ExecutionModel stage) {
  spirv::Module copy = module.clone();
  erase_where(copy, spirv::Section::entry_points,
              [&](const spirv::Instruction& each) { return spv::ExecutionModel{each.operand(0)} != stage; });
  if (copy.section(spirv::Section::entry_points).empty()) {
    return error(module.origin(), "the module has no {} shader",
                 spirv::enumerant_name("ExecutionModel", static_cast<uint32_t>(stage)));
  }
  const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(copy, name));
  erase_where(copy, spirv::Section::entry_points,
              [&](const spirv::Instruction& each) { return each.string_operand(2) != entry.name; });
  LW_TRY(keep_only_entry(copy, entry.function));
  return copy;
}

}  // namespace lanewise::passes
