// A compute shader in the making, for tests of the builder.
#pragma once

#include <lanewise/spirv/builder.h>

#include "support/modules.h"

namespace lanewise::test {

// Its builder starts in the first block of main.
struct Draft {
  explicit Draft(uint32_t minor_version = 6) : module({.version = spirv::version_word(1, minor_version)}) {}

  // Ends main, and gives the first mistake, the first fault of the module, or "no error".
  std::string verdict(uint32_t invocations = 1) {
    if (build.is_open()) build.return_();
    build.compute_entry_point(main.id(), "main", {invocations, 1, 1});
    const Result<> finished = build.finish();
    return error_of(finished ? spirv::validate(module) : finished);
  }

  spirv::Module module;
  spirv::Builder build{module};
  spirv::Function& main = build.begin_function(build.void_type());
};

}  // namespace lanewise::test
