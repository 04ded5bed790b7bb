// How many threads are worth running. A container often shows every core of its host while granting a few.
#include <algorithm>
#include <cstdio>
#include <thread>

#include <sched.h>

#include "runtime/workers.h"

namespace lanewise {
namespace {

// Up to two numbers from the start of a file; 0 for any that is not there.
std::array<long long, 2> numbers_in(const char* path) {
  std::array<char, 64> line = {};
  if (std::FILE* file = std::fopen(path, "r")) {
    if (std::fgets(line.data(), line.size(), file) == nullptr) line = {};
    std::fclose(file);
  }
  char* rest = nullptr;
  const long long first = std::strtoll(line.data(), &rest, 10);
  return {first, std::strtoll(rest, nullptr, 10)};
}

// From control groups of version 2, or else of version 1.
uint32_t cores_in_quota() {
  auto [quota, period] = numbers_in("/sys/fs/cgroup/cpu.max");
  if (quota <= 0) {
    quota = numbers_in("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")[0];
    period = numbers_in("/sys/fs/cgroup/cpu/cpu.cfs_period_us")[0];
  }
  return quota > 0 && period > 0 ? static_cast<uint32_t>((quota + period - 1) / period) : UINT32_MAX;
}

uint32_t cores_in_affinity() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
}

}  // namespace

uint32_t available_cores() { return std::max(1U, std::min(cores_in_affinity(), cores_in_quota())); }

}  // namespace lanewise
