#include "cli/supervisor.h"

#include "base/error.h"
#include "cli/status.h"
#include "cli/terminal.h"
#include "runtime/sleep.h"

namespace lanewise::cli {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds quiet_start{0.5};
constexpr Seconds time_to_stop{2};

void show(const Progress& progress) {
  if (progress.elapsed < quiet_start || progress.groups == 0) return;
  const double share = static_cast<double>(progress.groups_done) / static_cast<double>(progress.groups);
  show_progress(fmt::format("{}: {} of {} workgroups ({}%), {:.1f} s", progress.label, progress.groups_done,
                            progress.groups, static_cast<int>(100 * share), progress.elapsed.count()));
}

}  // namespace

Supervisor::Supervisor(const std::string& file, double seconds, bool shows_progress)
    : file_(in_file(file)), watchdog_(control_, Seconds(seconds)) {
  if (shows_progress && can_show_progress()) progress_.emplace(control_, show);
  if (seconds <= 0) return;
  backstop_ = std::jthread([this, seconds](const std::stop_token& stop) {
    if (!sleep_unless_stopped(stop, Seconds(seconds) + time_to_stop)) return;
    std::_Exit(static_cast<int>(report(explain_failure(failure(Failure::cancelled, file_, "stopped")))));
  });
}

Supervisor::~Supervisor() {
  progress_.reset();
  show_progress("");
}

job::RunOptions Supervisor::run_options(uint32_t subgroup_size, std::vector<job::Snapshot>* results) {
  return {
      .subgroup_size = subgroup_size,
      .control = &control_,
      .progress = progress_ ? &*progress_ : nullptr,
      .print =
          [](std::string_view message) { print(fmt::format("{}{}", message, message.ends_with('\n') ? "" : "\n")); },
      .results = results};
}

Error Supervisor::explain_failure(Error error) const { return located(watchdog_.explain(std::move(error)), file_); }

}  // namespace lanewise::cli
