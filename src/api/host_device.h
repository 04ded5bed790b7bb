// Where a script's invokables run.
#pragma once

#include "runtime/device.h"

namespace lanewise {

// The interpreter starts at once, and can call the host in the middle of an invokable. One that loops and makes no such
// call is compiled, unless the kernels are interpreted too: then their device runs all, and must outlive the result.
Result<std::unique_ptr<Device>> open_host_device(Device& for_kernels);

}  // namespace lanewise
