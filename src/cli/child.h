// Work in a process of its own, so that it starts cold and so that a crash ends nothing else.
// The caller must have started no threads.
#pragma once

#include <chrono>
#include <cstdio>
#include <span>

#include <sys/types.h>

#include "cli/status.h"

namespace lanewise::cli {

struct ChildOutcome {
  std::optional<Status> status;  // nothing if it crashed
  std::string output;            // if it was captured; after a crash, the cause
  double seconds = 0;
};

class Child {
 public:
  enum class Output : uint8_t { captured, shared };

  static Result<Child> start(const std::string& name, Output output, const std::function<Result<Status>()>& work);

  // Waits until one of them has ended, and gives its index. Its wait() then returns at once.
  static size_t first_to_end(std::span<const Child> children);

  ChildOutcome wait();

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string name_;
  pid_t id_ = 0;
  std::unique_ptr<std::FILE, CloseFile> capture_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace lanewise::cli
