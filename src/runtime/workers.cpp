// The caller of run() starts on the range at once, and helpers join it as they wake. It waits only for those that
// have joined, so a short dispatch never pays for a sleeping thread.
#include "runtime/workers.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#include <pthread.h>
#include <sched.h>

namespace lanewise {
namespace {

constexpr size_t cache_line = 64;

// About what a sleep and a wake-up cost, so spinning first at worst doubles that.
constexpr auto spin_time = std::chrono::microseconds(100);

// A chunk is this fraction of a worker's share of what is left: few claims at first, and an even finish.
constexpr uint64_t chunks_per_share = 4;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// A new thread may be put behind its maker on one core, and stay there for longer than a short job lasts.
void send_elsewhere(std::thread& thread) {
  cpu_set_t allowed;
  const int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(here, &others);
  if (pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0)
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}

// Waiting for a condition on atomics: by spinning, and then asleep. With no sleeper, notify() is one load.
class Signal {
 public:
  template <typename Condition>
  void wait(Condition holds) {
    if (spin(holds)) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, holds);
    --sleepers_;
  }

  void notify() {
    if (sleepers_ == 0) return;
    // A sleeper holds the lock from its last look at the condition until it sleeps.
    mutex_.lock();
    mutex_.unlock();
    changed_.notify_all();
  }

 private:
  template <typename Condition>
  static bool spin(Condition holds) {
    if (holds()) return true;
    const auto deadline = std::chrono::steady_clock::now() + spin_time;
    do {
      for (int turn = 0; turn < 32; ++turn) {
        if (holds()) return true;
        relax();
      }
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
  }

  std::atomic<uint32_t> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

struct Range {
  uint64_t total;
  Workers::Chunking chunking;
  uint64_t divisor;
  DispatchControl& control;
  const Workers::Task& task;
  alignas(cache_line) std::atomic<uint64_t> next = 0;

  uint64_t chunk_size(uint64_t left) const {
    const uint64_t wanted = std::max(std::min(left / divisor, chunking.largest), chunking.smallest);
    return std::min(left, wanted - wanted % chunking.smallest);
  }

  void work(uint32_t worker) {
    uint64_t first = next.load(std::memory_order_relaxed);
    while (first < total && control.stop_requested.load(std::memory_order_relaxed) == 0) {
      const uint64_t size = chunk_size(total - first);
      if (!next.compare_exchange_weak(first, first + size, std::memory_order_relaxed)) continue;
      task(worker, first, first + size);
      control.groups_done.fetch_add(size, std::memory_order_relaxed);
      first = next.load(std::memory_order_relaxed);
    }
  }
};

}  // namespace

struct Workers::State {
  static constexpr uint32_t open = 1U << 31;

  uint32_t count = 1;
  std::mutex turn;  // held throughout run()
  std::vector<std::thread> helpers;

  alignas(cache_line) std::atomic<uint64_t> ranges_posted = 0;
  std::atomic<bool> closing = false;
  Signal posted;

  // `open` while helpers may join `range`, plus the number that are in it.
  alignas(cache_line) std::atomic<uint32_t> door = 0;
  Range* range = nullptr;
  Signal emptied;

  bool enter() {
    uint32_t seen = door;
    while ((seen & open) != 0) {
      if (door.compare_exchange_weak(seen, seen + 1)) return true;
    }
    return false;
  }

  void help(uint32_t worker) {
    for (uint64_t seen = 0; !closing;) {
      posted.wait([&] { return ranges_posted != seen || closing; });
      seen = ranges_posted;
      if (!enter()) continue;
      range->work(worker);
      if (--door == 0) emptied.notify();
    }
  }

  void start_helpers(uint64_t wanted) {
    try {
      while (helpers.size() < wanted) send_elsewhere(helpers.emplace_back(&State::help, this, helpers.size() + 1));
    } catch (const std::system_error&) {
      // The system has no more threads to give, and those that run will cover the range.
      return;
    }
  }

  void share(Range& shared, uint64_t useful_helpers) {
    range = &shared;
    door = open;
    ++ranges_posted;
    posted.notify();
    start_helpers(useful_helpers);

    shared.work(0);
    door -= open;
    emptied.wait([&] { return door == 0; });
  }
};

Workers::Workers(uint32_t count) : state_(std::make_unique<State>()) {
  state_->count = count > 0 ? count : available_cores();
}

Workers::~Workers() {
  state_->closing = true;
  state_->posted.notify();
  for (std::thread& helper : state_->helpers) helper.join();
}

uint32_t Workers::count() const { return state_->count; }

void Workers::run(uint64_t total, Chunking chunking, DispatchControl& control, const Task& task) {
  if (total == 0) return;
  chunking.smallest = std::max<uint64_t>(chunking.smallest, 1);
  Range range = {total, chunking, chunks_per_share * count(), control, task};
  const uint64_t useful_helpers = std::min<uint64_t>(count() - 1, (total - 1) / chunking.smallest);

  const std::lock_guard lock(state_->turn);
  if (useful_helpers == 0) {
    range.work(0);
  } else {
    state_->share(range, useful_helpers);
  }
}

}  // namespace lanewise
