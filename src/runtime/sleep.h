// A sleep that a std::jthread's destructor cuts short.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace lanewise {

// False if it was cut short.
inline bool sleep_unless_stopped(const std::stop_token& stop, std::chrono::duration<double> time) {
  // Much longer would overflow the clock's count of nanoseconds.
  constexpr std::chrono::duration<double> forever = std::chrono::years(100);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const auto ticks = std::chrono::ceil<std::chrono::nanoseconds>(std::min(time, forever));
  return !std::condition_variable_any().wait_for(lock, stop, ticks, [&] { return stop.stop_requested(); });
}

}  // namespace lanewise
