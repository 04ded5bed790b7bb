// Facts about branches and calls. They describe a valid module as it was when asked, and do not follow later changes.
// Blocks are named by their labels. Nothing here recurses, so no depth of nesting is too much.
#pragma once

#include <deque>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// The labels that a terminator names, in its order and with its repeats. A switch's default is first.
std::vector<Id> branch_targets(const Module& module, const Instruction& terminator);

// The roots and all the functions that they call or otherwise name, each once, and after those that it calls.
std::vector<Id> call_tree(const Module& module, std::span<const Id> roots);
std::vector<Id> call_tree(const Module& module, Id root);

// The graph of a function's blocks, and its dominator tree.
class ControlFlow {
 public:
  ControlFlow(const Module& module, const Function& function);

  const Block& block(Id label) const { return *node(label).block; }
  // Each once. Predecessors are in the function's order, and include those that cannot be reached.
  std::span<const Id> successors(Id label) const { return node(label).successors; }
  std::span<const Id> predecessors(Id label) const { return node(label).predecessors; }

  // Whether branches lead to it from the first block. Being named by a merge instruction is not enough.
  bool is_reachable(Id label) const { return node(label).rank != unranked; }
  // The reachable blocks, each before its successors except along a loop's back edge.
  std::span<const Id> reverse_post_order() const { return order_; }

  // None for the first block, and for one that cannot be reached.
  Id immediate_dominator(Id label) const { return node(label).dominator; }
  std::span<const Id> immediately_dominated(Id label) const { return node(label).dominated; }
  // In constant time. A reachable block dominates itself; others neither dominate nor are dominated.
  bool dominates(Id above, Id below) const;

 private:
  static constexpr uint32_t unranked = ~uint32_t{0};

  struct Node {
    const Block* block = nullptr;
    std::vector<Id> successors;
    std::vector<Id> predecessors;
    uint32_t rank = unranked;  // in order_
    Id dominator = Id::none;
    std::vector<Id> dominated;
    uint32_t tree_start = 0;  // its subtree of the dominator tree is a range of numbers
    uint32_t tree_size = 0;
  };

  const Node& node(Id label) const;
  void order_from(Id first);
  void find_dominators();
  void number_dominator_tree();

  std::unordered_map<Id, Node> nodes_;
  std::vector<Id> order_;
};

struct Construct {
  enum class Kind : uint8_t { selection, switch_selection, loop, loop_continue };

  Kind kind = Kind::selection;
  Id header = Id::none;  // for a continue construct, this and the merge are its loop's
  Id merge = Id::none;
  const Construct* parent = nullptr;  // for a continue construct, its loop

  // Whether a branch to its merge may come from within the selections nested in it.
  bool is_breakable() const { return kind != Kind::selection; }
};

// How a function's selections and loops nest.
class Constructs {
 public:
  Constructs(const Module& module, const Function& function);
  Constructs(const Constructs&) = delete;
  Constructs& operator=(const Constructs&) = delete;

  // Whether it can be reached if a header also counts as leading to its merge block and continue target.
  bool is_structurally_reachable(Id label) const { return around_.contains(label); }
  // The innermost one that a block is in, or null. A header and its merge block are both outside their construct.
  const Construct* around(Id label) const;
  // Each after its parent.
  const std::deque<Construct>& all() const { return constructs_; }

 private:
  std::deque<Construct> constructs_;
  std::unordered_map<Id, const Construct*> around_;
};

}  // namespace lanewise::spirv
