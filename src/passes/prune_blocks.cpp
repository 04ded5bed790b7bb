#include "passes/prune_blocks.h"

#include <algorithm>

#include <lanewise/spirv/control_flow.h>

namespace lanewise::passes {
namespace {

class BlockPruner {
 public:
  BlockPruner(spirv::Builder& build, spirv::Function& function)
      : build_(build), module_(build.module()), function_(function) {}

  spirv::Changed run() {
    const bool folded = fold_selections();
    remove_unreachable();
    if (!changed_) return spirv::Changed::no;
    const spirv::ControlFlow flow(module_, function_);
    for (spirv::Block& block : function_.blocks()) mend_phis(flow, block);
    if (folded) put_dominators_first(flow);
    return spirv::Changed::yes;
  }

 private:
  // A conditional branch to the merge block needs the selection around it, so such a one stays.
  bool fold_selections() {
    const spirv::ControlFlow flow(module_, function_);
    for (spirv::Block& block : function_.blocks()) {
      spirv::Instruction& branch = *block.instructions().last();
      const spirv::Instruction* merge = block.merge();
      if (branch.opcode() != spv::Op::OpBranchConditional || merge == nullptr ||
          merge->opcode() != spv::Op::OpSelectionMerge)
        continue;
      const std::optional<uint64_t> condition = module_.scalar_constant_bits(branch.id_operand(0));
      const auto comes_plainly = [&](spirv::Id from) {
        return from == block.id() || flow.block(from).terminator().opcode() == spv::Op::OpBranch;
      };
      if (!condition || !std::ranges::all_of(flow.predecessors(merge->id_operand(0)), comes_plainly)) continue;
      module_.erase(block.instructions(), *branch.previous());
      build_.replace(branch, spv::Op::OpBranch, {branch.operand(*condition != 0 ? 1 : 2)});
      changed_ = true;
    }
    return changed_;
  }

  void remove_unreachable() {
    const spirv::ControlFlow flow(module_, function_);
    std::unordered_map<spirv::Id, spirv::Id> kept;  // with the loop header that it must branch to, if any
    for (const spirv::Id label : flow.reverse_post_order()) {
      const spirv::Instruction* merge = flow.block(label).merge();
      if (merge == nullptr) continue;
      kept.try_emplace(merge->id_operand(0), spirv::Id::none);
      if (merge->opcode() == spv::Op::OpLoopMerge) kept[merge->id_operand(1)] = label;
    }
    for (auto block = function_.blocks().begin(); block != function_.blocks().end();) {
      if (flow.is_reachable(block->id())) {
        ++block;
      } else if (const auto found = kept.find(block->id()); found != kept.end()) {
        empty(*block++, found->second);
      } else {
        block = module_.erase(function_, block);
        changed_ = true;
      }
    }
  }

  void empty(spirv::Block& block, spirv::Id header) {
    spirv::InstructionList& code = block.instructions();
    const spv::Op ending = header == spirv::Id::none ? spv::Op::OpUnreachable : spv::Op::OpBranch;
    if (code.first()->opcode() == ending && (header == spirv::Id::none || code.first()->id_operand(0) == header))
      return;
    while (code.first() != code.last()) module_.erase(code, *code.first());
    build_.replace(*code.last(), ending, header == spirv::Id::none ? spirv::Operands() : spirv::Operands{header});
    changed_ = true;
  }

  void mend_phis(const spirv::ControlFlow& flow, spirv::Block& block) {
    for (spirv::Instruction& phi : block.instructions()) {
      if (phi.opcode() != spv::Op::OpPhi) continue;
      std::unordered_map<spirv::Id, spirv::Id> values;
      for (size_t at = 0; at < phi.operand_count(); at += 2) values[phi.id_operand(at + 1)] = phi.id_operand(at);
      spirv::Operands operands;
      for (const spirv::Id from : flow.predecessors(block.id())) {
        operands.add(flow.is_reachable(from) ? values.at(from) : build_.undefined(phi.type())).add(from);
      }
      build_.replace(phi, spv::Op::OpPhi, operands);
    }
  }

  // An arm that now dominates its merge block may have stood after it.
  void put_dominators_first(const spirv::ControlFlow& flow) {
    std::unordered_map<spirv::Id, size_t> ranks;
    for (const spirv::Block& block : function_.blocks()) ranks.emplace(block.id(), ranks.size());
    for (const spirv::Id label : flow.reverse_post_order().subspan(1)) {
      ranks[label] = std::max(ranks[label], ranks[flow.immediate_dominator(label)] + 1);
    }
    function_.blocks().sort(
        [&](const spirv::Block& a, const spirv::Block& b) { return ranks[a.id()] < ranks[b.id()]; });
  }

  spirv::Builder& build_;
  spirv::Module& module_;
  spirv::Function& function_;
  bool changed_ = false;
};

}  // namespace

spirv::Changed prune_blocks(spirv::Builder& build, spirv::Function& function) {
  return function.blocks().empty() ? spirv::Changed::no : BlockPruner(build, function).run();
}

}  // namespace lanewise::passes
