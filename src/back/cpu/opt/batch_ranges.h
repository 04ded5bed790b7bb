// Bounds on the values of a phase, in one of its batches.
#pragma once

#include <unordered_map>

#include "back/cpu/lane/ir.h"

namespace lanewise::cpu::lane {

class BatchRanges {
 public:
  explicit BatchRanges(uint32_t batch) : batch_(batch) {}

  Range operator[](const Node* value) { return range(value, deepest_source); }

 private:
  static constexpr uint32_t deepest_source = 12;

  Range range(const Node* value, uint32_t depth);

  uint32_t batch_;
  std::unordered_map<const Node*, Range> known_;
};

}  // namespace lanewise::cpu::lane
