#include "runtime/watchdog.h"

#include "base/error.h"
#include "runtime/sleep.h"

namespace lanewise {

Watchdog::Watchdog(DispatchControl& control, std::chrono::duration<double> limit) : limit_(limit) {
  if (limit.count() <= 0) return;
  thread_ = std::jthread([this, &control](const std::stop_token& stop) {
    if (!sleep_unless_stopped(stop, limit_)) return;
    expired_ = true;
    control.stop_requested = 1;
  });
}

Error Watchdog::explain(Error error) const {
  if (error.failure != Failure::cancelled || !expired_) return error;
  const Location place = error.diagnostics.empty() ? Location() : error.diagnostics.front().location;
  return failure(Failure::timed_out, place, "still running at the time limit of {} s", limit_.count());
}

}  // namespace lanewise
