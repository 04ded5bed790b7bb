// Tells someone how far a long dispatch has come, from a thread of its own so that workers never wait for a terminal.
#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "runtime/device.h"

namespace lanewise {

struct Progress {
  std::string label;
  uint64_t groups_done = 0;
  uint64_t groups = 0;
  std::chrono::duration<double> elapsed{};  // since the meter was made
};

// Calls `show` once every `interval` from the first begin() until it is destroyed. `control` must outlive it.
class ProgressMeter {
 public:
  ProgressMeter(const DispatchControl& control, std::function<void(const Progress&)> show,
                std::chrono::milliseconds interval = std::chrono::milliseconds(200));

  // Call it just before each dispatch.
  void begin(std::string_view label, const std::array<uint32_t, 3>& groups);

 private:
  std::optional<Progress> snapshot();

  const DispatchControl& control_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::optional<Progress> current_;
  uint64_t done_before_ = 0;
  std::jthread thread_;
};

}  // namespace lanewise
