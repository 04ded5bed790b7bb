// What a run of a job, a shader or a script takes from its caller.
#pragma once

#include "job/data/compare.h"
#include "runtime/device.h"
#include "runtime/progress.h"

namespace lanewise::job {

struct RunOptions {
  uint32_t subgroup_size = 0;  // for pipelines that require none; 0: the device's
  DispatchControl* control = nullptr;
  ProgressMeter* progress = nullptr;            // of the same control
  std::function<void(std::string_view)> print;  // receives debugPrintfEXT messages
  std::vector<Snapshot>* results = nullptr;     // receives the data as the run leaves it
  // Saves a picture of a failed expectation under a name that ends so, and gives that name.
  std::function<Result<std::string>(const std::string& ending, std::string_view png)> save_picture;
};

}  // namespace lanewise::job
