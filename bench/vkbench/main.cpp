// vkbench: times jobs on the first Vulkan device. It shares no code with Lanewise, so the
// peers' results owe nothing to ours.
//
//   VK_DRIVER_FILES=icd.json vkbench [--runs N] [--spv-dir DIR] FILE.amber...
//
// Each job runs once and its expectations are checked; then its last RUN is repeated N times (default 10).
// One JSON line is printed per file, and the reason for a failure goes to standard error:
//   name        the file's name without its ending
//   ok          the job ran and met its expectations
//   best_ms     the fastest repeat, from submission to the fence (null, like the other times, if the job could not run)
//   median_ms   the median repeat
//   startup_ms  instance, device, pipelines and the job's first execution, less the steady-state time of its RUNs.
//               It leaves out compiling to SPIR-V, filling buffers and checking. Mesa's shader cache is off by default.
//   device      the device's name
//
// Shaders are compiled by $GLSLANG (else glslangValidator) and $SPIRV_AS (else spirv-as). With --spv-dir the binaries
// are kept in DIR and reused, so that a machine with no compiler can run the same jobs. Exit status: 0 every job is ok;
// 1 some job is not; 2 bad usage.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include <sys/wait.h>

#include "device.h"
#include "report.h"
#include "verify.h"

namespace vkbench {

namespace {

struct Options {
  int runs = 10;
  fs::path spv_dir;
  std::vector<fs::path> files;
};

void complain(const fs::path& file, const std::string& message) {
  std::fprintf(stderr, "%s: %s\n", file.c_str(), message.c_str());
}

void measure(const fs::path& file, const Options& options, Report& report) {
  Job job = parse_job(read_file(file));
  for (auto& [name, shader] : job.shaders) shader.binary = compile_or_reuse(shader, options.spv_dir);

  std::optional<Device> device;
  double startup = milliseconds([&] { device.emplace(job); });
  report.device = device->name();
  device->create_buffers();
  device->fill_buffers();
  startup += milliseconds([&] { device->prepare_runs(); });

  std::vector<const Run*> runs;
  auto time_run = [&](const Run* run) { return milliseconds([&] { device->execute(*run); }); };
  const Contents contents = [&](const std::string& buffer) { return device->contents(buffer); };
  bool ok = true;
  for (const Command& command : job.commands) {
    std::optional<std::string> problem;
    if (const auto* run = std::get_if<Run>(&command))
      startup += time_run(runs.emplace_back(run));
    else if (const auto* values = std::get_if<ExpectValues>(&command))
      problem = verify(*values, job, contents);
    else
      problem = verify(std::get<ExpectSameBuffer>(command), job, contents);
    if (problem && ok) complain(file, *problem);
    ok = ok && !problem;
  }
  if (runs.empty()) fail("the job has no RUN");

  std::vector<double> times(options.runs);
  for (double& time : times) time = time_run(runs.back());
  report.record(times);

  // Replays the earlier RUNs from the same contents, to learn what they cost once everything is compiled.
  runs.pop_back();
  if (!runs.empty()) device->fill_buffers();
  for (const Run* run : runs) startup -= time_run(run);
  report.startup = std::max(0.0, startup - *report.median);
  report.ok = ok;
}

// A process per job makes every start a cold one, and keeps a driver's crash from ending the other jobs.
bool benchmark(const fs::path& file, const Options& options) {
  const int status = in_child_process([&] {
    Report report;
    try {
      measure(file, options, report);
    } catch (const std::exception& error) {
      complain(file, error.what());
    }
    print_report(file, report);
    return report.ok ? 0 : 1;
  });
  if (WIFSIGNALED(status)) {
    complain(file, std::string("crashed: ") + strsignal(WTERMSIG(status)));
    print_report(file, Report{});
  }
  return status == 0;
}

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--runs" && i + 1 < argc)
      options.runs = std::atoi(argv[++i]);
    else if (argument == "--spv-dir" && i + 1 < argc)
      options.spv_dir = argv[++i];
    else if (argument[0] == '-')
      return std::nullopt;
    else
      options.files.push_back(argument);
  }
  if (options.runs < 1 || options.files.empty()) return std::nullopt;
  return options;
}

}  // namespace

}  // namespace vkbench

int main(int argc, char** argv) {
  const auto options = vkbench::parse_options(argc, argv);
  if (!options) {
    std::fputs("usage: vkbench [--runs N] [--spv-dir DIR] FILE.amber...\n", stderr);
    return 2;
  }
  setenv("MESA_SHADER_CACHE_DISABLE", "true", /*overwrite=*/0);
  bool ok = true;
  for (const auto& file : options->files) ok = vkbench::benchmark(file, *options) && ok;
  return ok ? 0 : 1;
}
