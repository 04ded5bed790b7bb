// Timestamps, which are the only queries that there are without drawing.
#pragma once

#include <optional>
#include <vector>

#include "driver/handles.h"

namespace lanewise::driver {

struct QueryPool {
  std::vector<std::optional<uint64_t>> nanoseconds;  // under the device's mutex
};

}  // namespace lanewise::driver
