#include "spirv/nesting.h"

#include "base/error.h"
#include "base/limits.h"
#include "spirv/operands.h"

namespace lanewise::spirv {
namespace {

// The first header that is too deep, or null. It follows branches, since the order of blocks says little of nesting.
const Instruction* find_too_deep(const Function& function, OperandDecoder& decoder) {
  std::unordered_map<Id, const Block*> unreached;
  for (const Block& block : function.blocks()) unreached.emplace(block.id(), &block);

  std::vector<std::pair<const Block*, uint32_t>> pending;
  const auto reach = [&](Id label, uint32_t depth) {
    if (const auto found = unreached.extract(label)) pending.emplace_back(found.mapped(), depth);
  };
  for (const Block& start : function.blocks()) {
    reach(start.id(), 0);
    while (!pending.empty()) {
      auto [block, depth] = pending.back();
      pending.pop_back();
      if (block->instructions().empty()) continue;
      if (const Instruction* merge = block->merge()) {
        reach(merge->id_operand(0), depth);
        if (++depth > limits::construct_depth) return merge;
        if (merge->opcode() == spv::Op::OpLoopMerge) reach(merge->id_operand(1), depth);
      }
      const Instruction& branch = block->terminator();
      for (const Operand& operand : decoder.operands_of(branch)) {
        if (operand.kind->form == OperandForm::id) reach(branch.id_operand(operand.first), depth);
      }
    }
  }
  return nullptr;
}

}  // namespace

Result<> check_nesting(const Module& module) {
  OperandDecoder decoder(module);
  for (const Function& function : module.functions()) {
    if (function.blocks().size() <= limits::construct_depth) continue;
    if (const Instruction* merge = find_too_deep(function, decoder)) {
      return unsupported(module.location_of(*merge), "selections and loops in {} are nested more than {} deep",
                         module.describe(function.id()), limits::construct_depth);
    }
  }
  return {};
}

}  // namespace lanewise::spirv
