#include <algorithm>
#include <functional>
#include <unordered_set>

#include <lanewise/spirv/control_flow.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/operands.h"

namespace lanewise::spirv {
namespace {

// What can be reached from `roots`, each after all that it leads to, cycles apart.
std::vector<Id> post_order(std::span<const Id> roots, const std::function<std::vector<Id>(Id)>& next_of) {
  struct Step {
    Id id;
    std::vector<Id> untried;
  };
  std::vector<Id> order;
  std::unordered_set<Id> seen;
  std::vector<Step> path = {{Id::none, {roots.rbegin(), roots.rend()}}};
  while (path.size() > 1 || !path.back().untried.empty()) {
    if (path.back().untried.empty()) {
      order.push_back(path.back().id);
      path.pop_back();
      continue;
    }
    const Id next = path.back().untried.back();
    path.back().untried.pop_back();
    if (seen.insert(next).second) path.push_back({next, next_of(next)});
  }
  return order;
}

Construct::Kind construct_headed_by(const Block& header) {
  if (header.merge()->opcode() == spv::Op::OpLoopMerge) return Construct::Kind::loop;
  const bool is_switch = header.terminator().opcode() == spv::Op::OpSwitch;
  return is_switch ? Construct::Kind::switch_selection : Construct::Kind::selection;
}

}  // namespace

std::vector<Id> branch_targets(const Module& module, const Instruction& terminator) {
  switch (terminator.opcode()) {
    case spv::Op::OpBranch: return {terminator.id_operand(0)};
    case spv::Op::OpBranchConditional: return {terminator.id_operand(1), terminator.id_operand(2)};
    case spv::Op::OpSwitch: break;
    default: return {};
  }
  const size_t step = width_of(module.at(module.at(terminator.id_operand(0)).type())) > 32 ? 3 : 2;
  std::vector<Id> targets;
  for (size_t at = 1; at < terminator.operand_count(); at += step) targets.push_back(terminator.id_operand(at));
  return targets;
}

std::vector<Id> call_tree(const Module& module, std::span<const Id> roots) {
  OperandDecoder decoder(module);
  return post_order(roots, [&](Id function) {
    std::vector<Id> named;
    for (const Block& block : module.function(function).blocks()) {
      for (const Instruction& instruction : block.instructions()) {
        for (const Operand& operand : decoder.operands_of(instruction)) {
          if (operand.kind->form != OperandForm::id) continue;
          const Instruction* used = module.find(instruction.id_operand(operand.first));
          if (used != nullptr && used->opcode() == spv::Op::OpFunction) named.push_back(used->result());
        }
      }
    }
    return named;
  });
}

std::vector<Id> call_tree(const Module& module, Id root) { return call_tree(module, std::span(&root, 1)); }

ControlFlow::ControlFlow(const Module& module, const Function& function) {
  if (function.blocks().empty()) return;
  for (const Block& each : function.blocks()) {
    Node& from = nodes_[each.id()];
    from.block = &each;
    for (const Id target : branch_targets(module, each.terminator())) {
      std::vector<Id>& sources = nodes_[target].predecessors;
      if (!sources.empty() && sources.back() == each.id()) continue;
      sources.push_back(each.id());
      from.successors.push_back(target);
    }
  }
  order_from(function.blocks().front().id());
  find_dominators();
  number_dominator_tree();
}

bool ControlFlow::dominates(Id above, Id below) const {
  return is_reachable(below) && node(below).tree_start - node(above).tree_start < node(above).tree_size;
}

const ControlFlow::Node& ControlFlow::node(Id label) const {
  const auto found = nodes_.find(label);
  LW_ASSERT(found != nodes_.end());
  return found->second;
}

void ControlFlow::order_from(Id first) {
  order_ = post_order(std::span(&first, 1), [&](Id label) { return node(label).successors; });
  std::ranges::reverse(order_);
  for (uint32_t rank = 0; rank < order_.size(); ++rank) nodes_.at(order_[rank]).rank = rank;
}

// Cooper, Harvey and Kennedy's method, on ranks. Structured code settles in one round. Taking the latest predecessor
// first keeps a long run of breaks to one block from climbing the same path again and again.
void ControlFlow::find_dominators() {
  std::vector<std::vector<uint32_t>> sources(order_.size());
  for (auto rank = static_cast<uint32_t>(order_.size()); rank-- > 0;) {
    for (const Id next : successors(order_[rank])) sources[node(next).rank].push_back(rank);
  }
  std::vector<uint32_t> above = {0};
  above.resize(order_.size(), unranked);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (size_t rank = 1; rank < order_.size(); ++rank) {
      uint32_t common = unranked;
      for (uint32_t source : sources[rank]) {
        if (above[source] == unranked) continue;
        if (common == unranked) common = source;
        while (common != source) {
          uint32_t& later = common > source ? common : source;
          later = above[later];
        }
      }
      has_changed |= std::exchange(above[rank], common) != common;
    }
  }
  for (size_t rank = 1; rank < order_.size(); ++rank) {
    nodes_.at(order_[rank]).dominator = order_[above[rank]];
    nodes_.at(order_[above[rank]]).dominated.push_back(order_[rank]);
  }
}

void ControlFlow::number_dominator_tree() {
  for (auto label = order_.rbegin(); label != order_.rend(); ++label) {
    Node& each = nodes_.at(*label);
    ++each.tree_size;
    if (each.dominator != Id::none) nodes_.at(each.dominator).tree_size += each.tree_size;
  }
  for (const Id label : order_) {
    uint32_t next = node(label).tree_start + 1;
    for (const Id child : immediately_dominated(label)) {
      nodes_.at(child).tree_start = next;
      next += node(child).tree_size;
    }
  }
}

// A header is visited before anything inside it, so a merge block has its place before a break can reach it.
Constructs::Constructs(const Module& module, const Function& function) {
  if (function.blocks().empty()) return;
  std::unordered_map<Id, const Block*> blocks;
  for (const Block& block : function.blocks()) blocks.emplace(block.id(), &block);
  std::vector<Id> unvisited;
  const auto reach = [&](Id label, const Construct* construct) {
    if (around_.emplace(label, construct).second) unvisited.push_back(label);
  };
  reach(function.blocks().front().id(), nullptr);
  while (!unvisited.empty()) {
    const Block& block = *blocks.at(unvisited.back());
    unvisited.pop_back();
    const Construct* inner = around(block.id());
    if (const Instruction* merge = block.merge()) {
      reach(merge->id_operand(0), inner);
      inner = &constructs_.emplace_back(Construct{construct_headed_by(block), block.id(), merge->id_operand(0), inner});
      if (inner->kind == Construct::Kind::loop && merge->id_operand(1) != block.id()) {
        constructs_.push_back({Construct::Kind::loop_continue, inner->header, inner->merge, inner});
        reach(merge->id_operand(1), &constructs_.back());
      }
    }
    for (const Id target : branch_targets(module, block.terminator())) reach(target, inner);
  }
}

const Construct* Constructs::around(Id label) const {
  const auto found = around_.find(label);
  return found != around_.end() ? found->second : nullptr;
}

}  // namespace lanewise::spirv
