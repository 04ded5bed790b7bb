// Finding jobs, and running one as `run` and `test` both do.
#pragma once

#include "cli/options.h"
#include "cli/status.h"

namespace lanewise::cli {

// The files among the paths and the .amber files under the folders, each once. A folder's are in order of name.
Result<std::vector<std::string>> find_jobs(const std::vector<std::string>& paths);

// Reports a device that does not open, once and before any job is blamed for it. It leaves no threads behind.
Result<Status> try_device(const DeviceFlags& device);

Result<job::RunSummary> run_job_file(const std::string& file, const job::JobOptions& options, const DeviceFlags& device,
                                     std::vector<job::Snapshot>* results = nullptr);

}  // namespace lanewise::cli
