// A queue does its batches in order, on a thread of its own. A client's thread that has nothing to do but wait for a
// batch may do it instead, which saves waking two threads.
#pragma once

#include <deque>
#include <thread>

#include "driver/synchronization.h"

namespace lanewise::driver {

struct Batch {
  struct Point {
    Semaphore* semaphore = nullptr;
    uint64_t value = 0;
  };

  std::vector<Point> waits = {};
  std::vector<const CommandBuffer*> buffers = {};
  std::vector<Point> signals = {};
  Fence* fence = nullptr;
};

// All of its state is under the device's mutex.
struct Queue : Dispatchable {
  explicit Queue(LogicalDevice& of) : device(of) {}
  ~Queue();

  VkResult submit(std::vector<Batch> batches, Fence* fence);
  // Works until that many batches are done, unless another thread is at work already.
  void help(std::unique_lock<std::mutex>& lock, uint64_t batches);
  // For a client that waits in some other way.
  void wake() { has_work_.notify_one(); }
  VkResult wait_idle();

  LogicalDevice& device;

 private:
  void serve();
  void run_next(std::unique_lock<std::mutex>& lock);

  std::deque<Batch> pending_;
  uint64_t submitted_ = 0;
  uint64_t done_ = 0;
  bool is_busy_ = false;
  bool was_helped_ = false;  // since its own thread last looked
  bool is_dozing_ = false;
  bool is_closing_ = false;
  std::condition_variable has_work_;
  std::thread thread_;
};

}  // namespace lanewise::driver
