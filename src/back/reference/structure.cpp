#include "back/reference/structure.h"

#include <algorithm>
#include <unordered_set>

#include <lanewise/spirv/control_flow.h>

namespace lanewise::reference {

// A header is visited before anything inside it, so a merge block has its depth before a break can reach it.
Structure::Structure(const spirv::Module& module, const spirv::Function& function) {
  for (const spirv::Block& block : function.blocks()) {
    std::vector<spirv::Id> targets = spirv::branch_targets(module, block.terminator());
    // The default runs after the cases.
    if (block.terminator().opcode() == spv::Op::OpSwitch) std::ranges::rotate(targets, targets.begin() + 1);
    blocks_[block.id()] = {&block, std::move(targets)};
  }
  std::vector<const Facts*> unvisited;
  const auto reach = [&](spirv::Id id, uint32_t level, bool lanes_meet) {
    Facts& facts = blocks_.at(id);
    facts.is_meeting_point |= lanes_meet;
    if (facts.is_reached) return;
    facts.is_reached = true;
    facts.depth = level;
    unvisited.push_back(&facts);
  };
  reach(function.blocks().front().id(), 0, false);
  while (!unvisited.empty()) {
    const Facts& from = *unvisited.back();
    unvisited.pop_back();
    const spirv::Instruction* merge = from.block->merge();
    if (merge != nullptr) {
      reach(merge->id_operand(0), from.depth, true);
      if (merge->opcode() == spv::Op::OpLoopMerge) reach(merge->id_operand(1), from.depth + 1, true);
    }
    const bool is_switch = from.block->terminator().opcode() == spv::Op::OpSwitch;
    for (const spirv::Id to : from.successors) reach(to, from.depth + (merge != nullptr), is_switch);
  }
}

Structure::SwitchTargets Structure::switch_targets(spirv::Id header) const {
  const auto is_inside = [&](spirv::Id block) { return depth(block) > depth(header); };
  SwitchTargets targets;
  std::vector<spirv::Id> cases;
  std::unordered_set<spirv::Id> is_target;
  for (const spirv::Id target : blocks_.at(header).successors) {
    if (is_target.insert(target).second) (is_inside(target) ? cases : targets.exits).push_back(target);
  }

  // The default has no place in the instruction's order, so fall-through is found by following each case.
  std::unordered_map<spirv::Id, spirv::Id> falls_into;
  std::unordered_set<spirv::Id> is_fallen_into;
  std::unordered_set<spirv::Id> seen;
  for (const spirv::Id start : cases) {
    for (std::vector<spirv::Id> unvisited = {start}; !unvisited.empty();) {
      const Facts& from = blocks_.at(unvisited.back());
      unvisited.pop_back();
      for (const spirv::Id to : from.successors) {
        if (to == start || !is_inside(to)) continue;
        if (is_target.contains(to)) {
          falls_into[start] = to;
          is_fallen_into.insert(to);
        } else if (seen.insert(to).second) {
          unvisited.push_back(to);
        }
      }
    }
  }

  const auto add_chain = [&](spirv::Id id) {
    for (; is_target.erase(id) != 0; id = falls_into[id]) targets.cases.push_back(id);
  };
  for (const spirv::Id start : cases) {
    if (!is_fallen_into.contains(start)) add_chain(start);
  }
  for (const spirv::Id start : cases) add_chain(start);
  return targets;
}

}  // namespace lanewise::reference
