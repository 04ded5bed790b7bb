// All that a running workgroup consists of. It holds no address, so a copy is a checkpoint that can be run on.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "back/reference/program.h"

namespace lanewise::reference {

// Lanes that will go on together from one operation, once every entry above this one has been dealt with.
struct Waiting {
  uint32_t at = 0;
  bool is_return = false;  // then the operation before `at` is the call
  Mask lanes = 0;

  bool operator==(const Waiting&) const = default;
};

struct Subgroup {
  enum class Status : uint8_t { running, at_barrier, finished };

  uint32_t first_invocation = 0;  // the local index of lane 0
  Mask present = 0;               // the last subgroup may not be full
  Status status = Status::running;
  uint32_t next = 0;  // operation
  Mask active = 0;
  std::vector<Waiting> stack;
  std::vector<Cell> cells;  // row by row

  // The operations that made the calls in progress, the outermost first. That one is the entry point's own.
  std::vector<uint32_t> call_stack() const {
    std::vector<uint32_t> calls;
    for (const Waiting& entry : stack) {
      if (entry.is_return) calls.push_back(entry.at - 1);
    }
    return calls;
  }

  bool operator==(const Subgroup&) const = default;
};

struct Workgroup {
  std::array<uint32_t, 3> id = {};
  std::vector<Subgroup> subgroups;
  std::vector<std::byte> shared;
  uint32_t current = 0;     // the subgroup that runs next
  uint32_t turns_left = 0;  // loop iterations before it lets the next one run
  uint64_t clock = 0;
  bool finished = false;

  bool operator==(const Workgroup&) const = default;
};

}  // namespace lanewise::reference
