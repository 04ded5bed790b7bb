// Makes machine code for the device: from the code cache, or else in the background on as many cores as it may use.
#pragma once

#include <condition_variable>

#include "back/cpu/program.h"
#include "runtime/code_store.h"
#include "runtime/disk_cache.h"

namespace lanewise::cpu {

// A compiled kernel, with what it takes to run it.
struct MachineCode {
  struct Facts {
    uint64_t scratch_bytes = 0;  // for each thread
    uint64_t joined_groups = 1;
    uint64_t most_tiles_at_once = 1;
  };

  // As a store or the cache has it.
  static MachineCode from_entry(std::string_view entry);

  Facts facts;
  std::vector<std::string> objects;  // to be linked
};

class Compiler {
 public:
  Compiler(uint32_t threads, std::optional<DiskCache> cache)
      : has_spare_cores_(threads > 1), free_cores_(threads), cache_(std::move(cache)) {}

  // Whatever is wrong with the program is found before this returns. The compiler must outlive the future.
  Result<FutureCode> start(const Program& program, const Variant& variant, CodeStore* store, bool may_compile = true);

 private:
  class Turn;

  Result<FutureCode> compile_anew(const Program& program, const Variant& variant, const Fingerprint& key);

  bool has_spare_cores_;
  uint32_t free_cores_;
  std::mutex mutex_;
  std::condition_variable core_freed_;
  std::optional<DiskCache> cache_;
};

}  // namespace lanewise::cpu
