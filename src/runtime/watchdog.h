// Stops dispatches that run past a deadline.
#pragma once

#include <chrono>
#include <thread>

#include "runtime/device.h"

namespace lanewise {

// The clock runs from construction to destruction. `control` must outlive it.
class Watchdog {
 public:
  // A limit of zero means none, and starts no thread.
  Watchdog(DispatchControl& control, std::chrono::duration<double> limit);

  bool expired() const { return expired_; }

  // Turns Failure::cancelled into Failure::timed_out, at the same place, if this is what stopped the work.
  Error explain(Error error) const;

 private:
  std::chrono::duration<double> limit_;
  std::atomic<bool> expired_ = false;
  std::jthread thread_;
};

}  // namespace lanewise
