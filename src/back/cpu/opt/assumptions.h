// Chooses what the interior version of a kernel may take for granted, and makes the test of it.
#pragma once

#include <unordered_map>

#include "back/cpu/opt/counted_loop.h"

namespace lanewise::cpu::lane {

struct Assumption {
  // Part of the condition of an access, a branch or a select. For a minimum or maximum: the operand that it equals.
  // For a signed division: its dividend, which is not negative.
  Literal literal;
  bool needs_test = true;  // or else it is proved for every tile
};

struct Assumptions {
  // By the node that relies on them. They need not hold where that node does not run.
  std::unordered_map<const Node*, std::vector<Assumption>> of_node;
  Kernel test;
  double saving = 0;  // the share of the kernel's work that those which need the test would save, roughly
};

Assumptions choose_assumptions(const Kernel& placed);

// The kernel, simplified by those that are proved, or by all.
Kernel apply_assumptions(const Kernel& placed, const Assumptions& assumptions, bool is_tested);

}  // namespace lanewise::cpu::lane
