// Ids keep their order, so a module that has no gaps is left as it is.
#include <lanewise/passes.h>

#include "passes/cloning.h"

namespace lanewise::passes {

Result<Changed> compact_ids(spirv::Module& module) {
  using spirv::Id;
  Renaming numbers;
  spirv::Header header = module.header();
  header.id_bound = 1;
  for (uint32_t old = 1; old < module.id_bound(); ++old) {
    if (module.find(Id{old}) != nullptr) numbers.emplace(Id{old}, Id{header.id_bound++});
  }
  if (header.id_bound == module.id_bound()) return Changed::no;

  spirv::Module compact(header, module.origin());
  const auto copy = [&](const spirv::Instruction& from) -> spirv::Instruction& {
    if (auto source = module.source(from.result())) compact.set_source(numbers.at(from.result()), std::move(source));
    return copy_renamed(module, from, numbers, compact);
  };
  const auto copy_all = [&](spirv::InstructionList& to, const spirv::InstructionList& from) {
    for (const spirv::Instruction& instruction : from) to.push_back(copy(instruction));
  };
  for (size_t index = 0; index < spirv::section_count; ++index) {
    const auto section = static_cast<spirv::Section>(index);
    copy_all(compact.section(section), module.section(section));
  }
  for (const spirv::Function& from : module.functions()) {
    spirv::Function& function = compact.add_function(copy(from.definition()));
    copy_all(function.header(), from.header());
    for (const spirv::Block& original : from.blocks()) {
      spirv::Block& block = function.blocks().emplace_back(copy(original.label()));
      copy_all(block.instructions(), original.instructions());
      copy_all(block.trailer(), original.trailer());
    }
    copy_all(function.trailer(), from.trailer());
  }
  module = std::move(compact);
  return Changed::yes;
}

}  // namespace lanewise::passes
