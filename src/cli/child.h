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

  // Takes in their output, which must be captured, until one of them ends, and gives its index.
  static size_t first_to_end(std::span<Child> children);

  ChildOutcome wait();

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  using Stream = std::unique_ptr<std::FILE, CloseFile>;

  // False once the process has closed its end.
  bool read_some();

  std::string name_;
  pid_t id_ = 0;
  Stream capture_;
  std::string output_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace lanewise::cli
