// A pipeline under the tools of `lanewise exec`: it times, checks and dumps the dispatches that the settings choose.
#pragma once

#include "driver/tools/dispatch_checker.h"

namespace lanewise::driver {

class WatchedPipeline {
 public:
  using Clock = std::chrono::steady_clock;

  // The settings and the kernel must outlive it. The kernel's making began at `start`.
  WatchedPipeline(const exec::Settings& settings, Kernel& kernel, KernelRecipe recipe, const std::string& name,
                  Clock::time_point start);
  ~WatchedPipeline();

  void rename(const std::string& name);
  Result<> dispatch(const std::string& name, const Bindings& bindings, const Dispatch& request);

 private:
  Result<> run(const std::string& name, const Bindings& bindings, const Dispatch& request);
  void count(const exec::Tally& more);

  const exec::Settings& settings_;
  exec::Ledger& ledger_;
  Kernel& kernel_;
  const KernelRecipe recipe_;
  std::atomic<uint64_t> dispatches_ = 0;

  std::mutex checker_mutex_;
  std::unique_ptr<DispatchChecker> checker_;

  std::mutex tally_mutex_;
  const uint64_t slot_;
  exec::Tally tally_;
};

}  // namespace lanewise::driver
