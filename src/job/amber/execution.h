// A job that is set up on a device: what run_job() and bench_job() share.
#pragma once

#include <chrono>

#include "job/amber/descriptors.h"
#include "job/amber/drawing.h"
#include "job/amber/kernels.h"

namespace lanewise::job {

class Execution {
 public:
  using Milliseconds = std::chrono::duration<double, std::milli>;

  struct Outcome {
    RunSummary summary;
    std::optional<Error> wrong_result;
    const amber::Command* last_run = nullptr;
    Milliseconds before_last_run{};  // in dispatches alone
    Milliseconds in_last_run{};
  };

  enum class Expectations : uint8_t { check, skip };

  // Builds and binds every pipeline that the job runs, so that a mistake shows before any work is done.
  // All four must outlive the result.
  static Result<Execution> prepare(const Job& job, std::span<const JobBuffer> buffers, Device& device,
                                   const RunOptions& options);

  Result<Outcome> run_commands(Expectations expectations);
  // The command must be a RUN.
  Result<Milliseconds> time_run(const amber::Command& command, std::optional<Milliseconds>* device_time = nullptr);
  // The buffers stay on the device, so call this before the host uses one.
  Result<> reclaim(const JobBuffer& buffer, HostAccess access) const {
    return device_->reclaim(buffer.all_bytes(), access);
  }

 private:
  struct Pipeline {
    Kernel* kernel = nullptr;
    Descriptors descriptors;
    std::unique_ptr<Renderer> renderer;  // in place of the kernel
    ClearValues clear_values;
  };

  struct Forget {
    std::span<const JobBuffer> buffers;
    void operator()(Device* device) const;
  };

  Execution(const Job& job, std::span<const JobBuffer> buffers, Device& device, const RunOptions& options)
      : script_(*job.script),
        buffers_(buffers),
        options_(options),
        device_(&device, Forget{buffers}),
        kernels_(job, device, options.subgroup_size) {}

  Result<> prepare_pipeline(amber::Ref<amber::Pipeline> pipeline);
  Result<> execute(const amber::Command& command, Expectations expectations, Outcome& outcome);
  Result<> clear(const amber::Clear& command);
  Result<> check_expectation(const amber::Command& command) const;

  const amber::Script& script_;
  std::span<const JobBuffer> buffers_;
  const RunOptions& options_;
  std::unique_ptr<Device, Forget> device_;  // it owns only the device's copies of the buffers
  Kernels kernels_;
  std::map<amber::Ref<amber::Pipeline>, Pipeline> pipelines_;
  std::map<const amber::Command*, PreparedDraw> draws_;
};

}  // namespace lanewise::job
