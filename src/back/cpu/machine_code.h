// A compiled kernel with what it takes to run it, as the code cache holds it.
#pragma once

#include "back/cpu/program.h"
#include "runtime/disk_cache.h"

namespace lanewise::cpu {

struct MachineCode {
  struct Facts {
    uint64_t scratch_bytes = 0;  // for each thread
    uint64_t joined_groups = 1;
    uint64_t most_tiles_at_once = 1;
  };

  Facts facts;
  std::string object;

  // Compiles only on a miss, or with no cache.
  static Result<MachineCode> of(const Program& program, const Variant& variant, const std::optional<DiskCache>& cache);
};

}  // namespace lanewise::cpu
