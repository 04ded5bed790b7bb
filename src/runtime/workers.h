// Threads that share out a range of workgroups.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/device.h"

namespace lanewise {

// By affinity and container quota.
uint32_t available_cores();

class Workers {
 public:
  // The count includes the caller of run(). 0 means one per core.
  explicit Workers(uint32_t count);
  ~Workers();

  uint32_t count() const;

  // `worker` is below count(), and no two calls that overlap in time have the same.
  using Task = std::function<void(uint32_t worker, uint64_t first, uint64_t end)>;

  struct Chunking {
    uint64_t smallest = 1;  // except for the last; work of no more than this stays on the calling thread
    uint64_t largest = UINT64_MAX;
  };

  // Covers [0, total) with chunks that are claimed in rising order, so that the lowest unfinished item is always
  // running: a workgroup may wait for an earlier one. Stops claiming when `control` asks, and counts progress there.
  // Every chunk but the last is a multiple of `smallest`. Calls from several threads take turns.
  void run(uint64_t total, Chunking chunking, DispatchControl& control, const Task& task);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise
