// Timing a job's last RUN.
#pragma once

#include "job/amber/job.h"

namespace lanewise::job {

struct Timing {
  double best_ms = 0;
  double median_ms = 0;
  // Opening the device, building kernels and the job's first execution, less the steady-state time of its RUNs.
  // It leaves out compiling to SPIR-V, filling buffers and checking.
  double startup_ms = 0;
  std::string device;                 // its description
  std::optional<Error> wrong_result;  // the job ran, and so has times, but missed an expectation
};

using OpenDevice = std::function<Result<std::unique_ptr<Device>>()>;

// Runs the job once and checks it, then repeats its last RUN `repeats` times, which is at least 1.
Result<Timing> bench_job(const Job& job, const OpenDevice& open_device, uint32_t repeats,
                         const RunOptions& options = {});

}  // namespace lanewise::job
