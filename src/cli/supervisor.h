// Holds one file's run to its time limit, and shows its progress on a terminal, from construction to destruction.
#pragma once

#include "job/amber/job.h"
#include "runtime/watchdog.h"

namespace lanewise::cli {

class Supervisor {
 public:
  // A limit of 0 seconds means none.
  Supervisor(const std::string& file, double seconds, bool shows_progress = true);
  ~Supervisor();

  job::RunOptions run_options(uint32_t subgroup_size, std::vector<job::Snapshot>* results = nullptr);

  template <typename T>
  Result<T> explain(Result<T> result) const {
    if (result) return result;
    return explain_failure(std::move(result).error());
  }

 private:
  Error explain_failure(Error error) const;

  Location file_;
  DispatchControl control_;
  Watchdog watchdog_;
  std::optional<ProgressMeter> progress_;
  // Kernels poll for a request to stop, but compilers do not. This ends the process if the request goes unheard.
  std::jthread backstop_;
};

}  // namespace lanewise::cli
