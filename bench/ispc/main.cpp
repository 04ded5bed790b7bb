// Times the ISPC port of a workload. The file's stem selects the kernel; buffer sizes, parameters and expected values
// are read from the file. Each port does what its job's fill shader does, then makes the call that is timed.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "job.h"
#include "pool.h"
#include "report.h"
#include "workloads.h"

namespace ports {

namespace {

bool benchmark(const std::filesystem::path& file, int runs) {
  Report report;
  report.device = "ISPC (" TARGET ")";
  try {
    const auto found = workloads().find(file.stem());
    if (found == workloads().end()) throw std::runtime_error("there is no ISPC port of this job");
    const Job job(file);
    const auto run = [&] { found->second.run(job); };
    found->second.fill(job);
    const double first = milliseconds(run);
    job.verify();

    std::vector<double> times(runs);
    for (double& time : times) time = milliseconds(run);
    report.record(times);
    report.startup = std::max(0.0, first - *report.median);
    report.ok = true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", file.c_str(), error.what());
  }
  print_report(file, report);
  return report.ok;
}

}  // namespace

}  // namespace ports

// What ISPC's `launch` calls. Each kernel launches once, and the launch returns when its tasks are done.

extern "C" void* ISPCAlloc(void** handle, int64_t size, int32_t) {
  return *handle = std::aligned_alloc(64, (size / 64 + 1) * 64);
}

extern "C" void ISPCLaunch(void**, void* function, void* arguments, int count_x, int count_y, int count_z) {
  const auto task = reinterpret_cast<void (*)(void*, int, int, int, int, int, int, int, int, int, int)>(function);
  const int count = count_x * count_y * count_z, threads = ports::pool().size();
  ports::pool().for_each(count, [&](int thread, int i) {
    task(arguments, thread, threads, i, count, i % count_x, i / count_x % count_y, i / count_x / count_y, count_x,
         count_y, count_z);
  });
}

extern "C" void ISPCSync(void* handle) { std::free(handle); }

int main(int argc, char** argv) {
  int runs = 10;
  std::vector<std::filesystem::path> files;
  bool understood = true;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--runs" && i + 1 < argc)
      runs = std::atoi(argv[++i]);
    else if (argument.starts_with('-'))
      understood = false;
    else
      files.push_back(argument);
  }
  if (!understood || runs < 1 || files.empty()) {
    std::fputs("usage: ispc-ports [--runs N] FILE.amber...\n", stderr);
    return 2;
  }
  bool ok = true;
  for (const auto& file : files) ok = ports::benchmark(file, runs) && ok;
  return ok ? 0 : 1;
}
