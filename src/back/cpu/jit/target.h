// The CPU that code is made for.
#pragma once

#include <lanewise/result.h>

#include "back/cpu/machine.h"

namespace lanewise::cpu {

enum class Architecture : uint8_t { x86_64, aarch64 };

struct Target {
  Architecture architecture = Architecture::x86_64;
  std::string cpu;       // as LLVM names it
  std::string features;  // likewise
  Machine machine;
  std::vector<std::string> lacking;  // what this computer would need to run the code
};

// An empty name, or "native", means this computer's own.
Result<Target> find_target(std::string_view name);

}  // namespace lanewise::cpu
