// The CPU that code is made for.
#pragma once

#include <lanewise/result.h>

#include "back/cpu/machine.h"

namespace lanewise::cpu {

struct Target {
  std::string triple;
  std::string cpu;       // as LLVM names it
  std::string features;  // likewise
  Machine machine;
  bool runs_here = false;
};

// An empty name means this computer's own.
Result<Target> find_target(std::string_view name);

}  // namespace lanewise::cpu
