// Marks from the entry points and their effects backwards, so values that only feed each other around a loop go too.
// Loops stay, as do branches that are not constant, inputs, outputs, and whatever debug information mentions.
#include <algorithm>
#include <unordered_set>

#include <lanewise/passes.h>
#include <lanewise/spirv/uses.h>

#include "base/error.h"
#include "passes/prune_blocks.h"
#include "spirv/interfaces.h"

namespace lanewise::passes {
namespace {

bool asks_for_volatile(const spirv::Instruction& access, size_t mask_at) {
  return mask_at < access.operand_count() &&
         (access.operand(mask_at) & static_cast<uint32_t>(spv::MemoryAccessMask::Volatile)) != 0;
}

// An instruction that is not known to be so has an effect.
bool only_computes(const spirv::Module& module, const spirv::Instruction& instruction) {
  using enum spv::Op;
  constexpr std::pair<spv::Op, spv::Op> families[] = {{OpUndef, OpUndef},
                                                      {OpVariable, OpImageTexelPointer},
                                                      {OpAccessChain, OpInBoundsPtrAccessChain},
                                                      {OpVectorExtractDynamic, OpImageRead},
                                                      {OpImage, OpFwidthCoarse},
                                                      {OpPhi, OpPhi},
                                                      {OpGroupNonUniformElect, OpGroupNonUniformQuadSwap},
                                                      {OpCopyLogical, OpPtrDiff}};
  const spv::Op opcode = instruction.opcode();
  if (opcode == OpLoad) return !asks_for_volatile(instruction, 1);
  if (opcode == OpExtInst) {
    const auto is_pointer = [&](uint32_t id) {
      return module.at(module.at(spirv::Id{id}).type()).opcode() == OpTypePointer;
    };
    return module.at(instruction.id_operand(0)).string_operand(0) == "GLSL.std.450" &&
           std::ranges::none_of(instruction.operands().subspan(2), is_pointer);
  }
  return std::ranges::any_of(families,
                             [&](const auto& family) { return opcode >= family.first && opcode <= family.second; });
}

class Liveness {
 public:
  explicit Liveness(const spirv::Module& module) : module_(module) {
    for (const spirv::Instruction& entry : module.section(spirv::Section::entry_points)) mark_entry_point(entry);
    for (const spirv::Instruction& mode : module.section(spirv::Section::execution_modes)) mark(mode);
    for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
      if (global.opcode() == spv::Op::OpTypeForwardPointer) dependents_[global.id_operand(0)].push_back(&global);
      if (is_root(global)) mark(global);
    }
    for (const spirv::Function& function : module.functions()) find_effects(function);
    while (!pending_.empty()) {
      const spirv::Instruction& next = *pending_.back();
      pending_.pop_back();
      mark_needs(next);
    }
  }

  bool is_live(const spirv::Instruction& instruction) const { return live_.contains(&instruction); }

 private:
  void mark(const spirv::Instruction& instruction) {
    if (live_.insert(&instruction).second) pending_.push_back(&instruction);
  }

  bool is_exported(spirv::Id id) const {
    return module_.decoration(id, spv::Decoration::LinkageAttributes).has_value();
  }

  bool is_root(const spirv::Instruction& global) const {
    if (global.result() == spirv::Id::none) return global.opcode() != spv::Op::OpTypeForwardPointer;
    const bool is_non_semantic =
        global.type() != spirv::Id::none && module_.at(global.type()).opcode() == spv::Op::OpTypeVoid;
    const bool is_workgroup_size =
        global.opcode() != spv::Op::OpVariable && module_.decoration(global.result(), spv::Decoration::BuiltIn);
    return is_non_semantic || is_workgroup_size || is_exported(global.result());
  }

  void mark_entry_point(const spirv::Instruction& entry) {
    mark(module_.at(entry.id_operand(1)));
    for (const uint32_t id : entry.operands().subspan(interface_start(entry))) {
      const spirv::Instruction& variable = module_.at(spirv::Id{id});
      const spv::StorageClass storage{variable.operand(0)};
      if (storage == spv::StorageClass::Input || storage == spv::StorageClass::Output) mark(variable);
    }
  }

  // The variable that a store writes, if only this invocation could read it.
  spirv::Id private_target(const spirv::Instruction& store) const {
    if (store.opcode() != spv::Op::OpStore || asks_for_volatile(store, 2)) return spirv::Id::none;
    const spirv::Instruction* pointer = &module_.at(store.id_operand(0));
    while (pointer->opcode() == spv::Op::OpAccessChain || pointer->opcode() == spv::Op::OpInBoundsAccessChain) {
      pointer = &module_.at(pointer->id_operand(0));
    }
    if (pointer->opcode() != spv::Op::OpVariable) return spirv::Id::none;
    const spv::StorageClass storage{pointer->operand(0)};
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ? pointer->result()
                                                                                           : spirv::Id::none;
  }

  // An effect counts once its function does, and a private store once its variable does too.
  void find_effects(const spirv::Function& function) {
    if (is_exported(function.id())) mark(function.definition());
    std::vector<const spirv::Instruction*>& effects = dependents_[function.id()];
    for (const spirv::Instruction& parameter : function.header()) effects.push_back(&parameter);
    for (const spirv::Instruction& note : function.trailer()) mark(note);
    for (const spirv::Block& block : function.blocks()) {
      for (const spirv::Instruction& instruction : block.instructions()) {
        if (!only_computes(module_, instruction)) effects.push_back(&instruction);
      }
    }
  }

  void mark_needs(const spirv::Instruction& instruction) {
    if (instruction.type() != spirv::Id::none) mark(module_.at(instruction.type()));
    spirv::for_each_id_operand(module_, instruction,
                               [&](size_t index) { mark(module_.at(instruction.id_operand(index))); });
    if (instruction.result() == spirv::Id::none) return;
    for (const spirv::Instruction* annotation : module_.annotations(instruction.result())) {
      if (annotation->opcode() == spv::Op::OpDecorateId) mark(*annotation);
    }
    auto waiting = dependents_.extract(instruction.result());
    if (waiting.empty()) return;
    for (const spirv::Instruction* dependent : waiting.mapped()) {
      const spirv::Id variable = private_target(*dependent);
      variable == spirv::Id::none || is_live(module_.at(variable)) ? mark(*dependent)
                                                                   : dependents_[variable].push_back(dependent);
    }
  }

  const spirv::Module& module_;
  std::unordered_set<const spirv::Instruction*> live_;
  std::vector<const spirv::Instruction*> pending_;
  std::unordered_map<spirv::Id, std::vector<const spirv::Instruction*>> dependents_;
};

Changed sweep_dead(spirv::Module& module, const Liveness& liveness, spirv::InstructionList& list) {
  Changed changed = Changed::no;
  for (auto at = list.begin(); at != list.end();) {
    spirv::Instruction& instruction = *at++;
    if (liveness.is_live(instruction)) continue;
    module.erase(list, instruction);
    changed = Changed::yes;
  }
  return changed;
}

void forget_erased_variables(spirv::Module& module, spirv::Instruction& entry) {
  std::vector<uint32_t> words(entry.operands().begin(), entry.operands().end());
  const auto is_erased = [&](uint32_t id) { return module.find(spirv::Id{id}) == nullptr; };
  words.erase(std::remove_if(words.begin() + static_cast<ptrdiff_t>(interface_start(entry)), words.end(), is_erased),
              words.end());
  module.replace(entry, entry.opcode(), words);
}

}  // namespace

Result<Changed> remove_dead_code(spirv::Module& module) {
  Changed changed = Changed::no;
  spirv::Builder build(module);
  for (spirv::Function& function : module.functions()) changed |= prune_blocks(build, function);
  LW_TRY(build.status());

  const Liveness liveness(module);
  for (auto function = module.functions().begin(); function != module.functions().end();) {
    for (spirv::Block& block : function->blocks()) changed |= sweep_dead(module, liveness, block.instructions());
    if (liveness.is_live(function->definition())) {
      ++function;
      continue;
    }
    // What follows a function is not part of it.
    while (spirv::Instruction* note = function->trailer().first()) {
      function->trailer().remove(*note);
      (function == module.functions().begin() ? module.section(spirv::Section::globals)
                                              : std::prev(function)->trailer())
          .push_back(*note);
    }
    function = module.erase(function);
    changed = Changed::yes;
  }
  changed |= sweep_dead(module, liveness, module.section(spirv::Section::globals));
  changed |= sweep_dead(module, liveness, module.section(spirv::Section::imports));
  for (spirv::Instruction& entry : module.section(spirv::Section::entry_points)) forget_erased_variables(module, entry);
  return changed;
}

}  // namespace lanewise::passes
