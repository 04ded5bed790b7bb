#include "runtime/progress.h"

#include "runtime/sleep.h"

namespace lanewise {

ProgressMeter::ProgressMeter(const DispatchControl& control, std::function<void(const Progress&)> show,
                             std::chrono::milliseconds interval)
    : control_(control), thread_([this, interval, show = std::move(show)](const std::stop_token& stop) {
        while (sleep_unless_stopped(stop, interval)) {
          if (const std::optional<Progress> progress = snapshot()) show(*progress);
        }
      }) {}

void ProgressMeter::begin(std::string_view label, const std::array<uint32_t, 3>& groups) {
  const std::lock_guard lock(mutex_);
  current_ = Progress{.label = std::string(label), .groups = uint64_t{groups[0]} * groups[1] * groups[2]};
  done_before_ = control_.groups_done;
}

std::optional<Progress> ProgressMeter::snapshot() {
  const std::lock_guard lock(mutex_);
  if (current_) {
    current_->groups_done = std::min(control_.groups_done - done_before_, current_->groups);
    current_->elapsed = std::chrono::steady_clock::now() - start_;
  }
  return current_;
}

}  // namespace lanewise
