// The threads behind ISPC's `launch`.
#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include <immintrin.h>
#include <sched.h>

namespace ports {

// One thread per core, the caller included. They take indices from a shared counter.
class Pool {
 public:
  Pool() {
    cpu_set_t cores;
    const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    for (int thread = 1; thread < count; ++thread) workers_.emplace_back([this, thread] { serve(thread); });
  }

  ~Pool() {
    stopping_ = true;
    wake();
  }

  int size() const { return static_cast<int>(workers_.size()) + 1; }

  void for_each(int count, std::function<void(int thread, int index)> body) {
    body_ = std::move(body);
    count_ = count;
    next_ = 0;
    finished_ = 0;
    wake();
    work(0);
    for (int seen; (seen = finished_) != size() - 1;) await_change(finished_, seen);
  }

 private:
  // Spins first, so that nobody goes to sleep between two repeats.
  static void await_change(const std::atomic<int>& value, int old) {
    for (int spin = 0; spin < 10000 && value == old; ++spin) _mm_pause();
    value.wait(old);
  }

  void wake() {
    ++round_;
    round_.notify_all();
  }

  void work(int thread) {
    for (int index; (index = next_++) < count_;) body_(thread, index);
  }

  void serve(int thread) {
    for (int seen = 0;; ++seen) {
      await_change(round_, seen);
      if (stopping_) return;
      work(thread);
      ++finished_;
      finished_.notify_one();
    }
  }

  std::function<void(int, int)> body_;
  int count_ = 0;
  bool stopping_ = false;
  alignas(64) std::atomic<int> next_ = 0;
  alignas(64) std::atomic<int> round_ = 0, finished_ = 0;
  std::vector<std::jthread> workers_;
};

inline Pool& pool() {
  static Pool instance;
  return instance;
}

}  // namespace ports
