// How a kernel's constructs nest, and where its exits lead.
#pragma once

#include "back/cpu/lane/ir.h"

namespace lanewise::cpu::lane {

class Structure {
 public:
  struct Construct {
    Nodes exits;
    bool escapes = false;       // holds an exit to a construct around it
    bool exit_repeats = false;  // one of its exits is in an inner loop
    bool has_barrier = false;
    bool has_loop = false;

    // Whether lanes can come to its end at different times.
    bool merges() const { return exits.size() > 1 || exit_repeats; }
  };

  explicit Structure(const Kernel& kernel);

  // Null at the top of the kernel.
  const Node* parent(const Node* node) const { return parents_[node]; }
  const Construct& operator[](const Node* construct) const { return constructs_[construct]; }
  bool has_barrier() const { return has_barrier_; }

 private:
  void visit(const Nodes& body, const Node* parent);
  void note_exit(Node* exit);

  NodeMap<const Node*> parents_;
  NodeMap<Construct> constructs_;
  bool has_barrier_ = false;
};

// How many operands name each node.
NodeMap<uint32_t> count_uses(const Kernel& kernel);

}  // namespace lanewise::cpu::lane
