// run --compare: the same work on two devices.
#pragma once

#include "cli/commands.h"

namespace lanewise::cli {

// It fills the results even if it then fails with Failure::wrong_result.
using RunOnDevice = std::function<Result<>(const DeviceFlags& device, std::vector<job::Snapshot>& results)>;

// Gives the line that says that they agree.
Result<std::string> compare_devices(const RunArguments& arguments, const RunOnDevice& run_on);

}  // namespace lanewise::cli
