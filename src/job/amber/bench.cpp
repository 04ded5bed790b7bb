#include "job/amber/bench.h"

#include <algorithm>

#include "base/error.h"
#include "job/amber/execution.h"

namespace lanewise::job {
namespace {

using Milliseconds = Execution::Milliseconds;

// What the RUNs before the last cost once everything is compiled, from the same contents as the first time.
Result<Milliseconds> replay_earlier_runs(const Job& job, std::span<const JobBuffer> buffers, Execution& execution) {
  const std::vector<JobBuffer> fresh = LW_TRY(create_buffers(job));
  for (size_t index = 0; index < buffers.size(); ++index) {
    const Buffer contents = fresh[index].bytes();
    if (contents.size() != buffers[index].bytes().size()) {
      return error(buffers[index].declaration->location, "the file changed while the job ran");
    }
    LW_TRY(execution.reclaim(buffers[index], HostAccess::write));
    std::ranges::copy(contents, buffers[index].bytes().begin());
  }
  return LW_TRY(execution.run_commands(Execution::Expectations::skip)).before_last_run;
}

}  // namespace

Result<Timing> bench_job(const Job& job, const OpenDevice& open_device, uint32_t repeats, const RunOptions& options) {
  LW_ASSERT(repeats > 0);
  const std::vector<JobBuffer> buffers = LW_TRY(create_buffers(job));

  const auto start = std::chrono::steady_clock::now();
  const std::unique_ptr<Device> device = LW_TRY(open_device());
  Execution execution = LW_TRY(Execution::prepare(job, buffers, *device, options));
  Milliseconds startup = std::chrono::steady_clock::now() - start;

  const Execution::Outcome first = LW_TRY(execution.run_commands(Execution::Expectations::check));
  if (first.last_run == nullptr) return error(in_file(job.script->source->name), "the job has no RUN to time");

  std::vector<Milliseconds> times;
  for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
    std::optional<Milliseconds> by_device;
    const Milliseconds by_host = LW_TRY(execution.time_run(*first.last_run, &by_device));
    times.push_back(by_device.value_or(by_host));
  }
  std::ranges::sort(times);
  const Milliseconds median = (times[(repeats - 1) / 2] + times[repeats / 2]) / 2;

  startup += first.before_last_run + first.in_last_run - median;
  if (first.summary.dispatches > 1) startup -= LW_TRY(replay_earlier_runs(job, buffers, execution));
  return Timing{.best_ms = times.front().count(),
                .median_ms = median.count(),
                .startup_ms = std::max(0.0, startup.count()),
                .device = device->description(),
                .wrong_result = first.wrong_result};
}

}  // namespace lanewise::job
