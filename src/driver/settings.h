// What the environment asks of the driver. `lanewise exec` sets these variables from its options.
#pragma once

#include <lanewise/result.h>

namespace lanewise::driver {

struct Settings {
  // An error names the variable.
  static Result<Settings> from_environment();

  uint32_t subgroup_size = 0;  // 0 leaves the choice to each pipeline
  bool is_reference = false;
  uint32_t threads = 0;  // 0: one for each core
};

}  // namespace lanewise::driver
