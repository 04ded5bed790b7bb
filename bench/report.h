// The line of JSON that each peer prints for a job, as `lanewise bench --json` does.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

struct Report {
  bool ok = false;
  std::optional<double> best, median, startup;  // in milliseconds
  std::string device;

  void record(std::vector<double> times) {
    std::ranges::sort(times);
    best = times.front();
    median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  }
};

template <class Work>
double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline void print_report(const std::filesystem::path& file, const Report& report) {
  using Json = nlohmann::ordered_json;
  const auto time = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  const Json line = {{"name", file.stem().string()},       {"ok", report.ok},
                     {"best_ms", time(report.best)},       {"median_ms", time(report.median)},
                     {"startup_ms", time(report.startup)}, {"device", report.device}};
  std::puts(line.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
  std::fflush(stdout);
}
