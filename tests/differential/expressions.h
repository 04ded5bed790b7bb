// Random expressions with no side effects.
#pragma once

#include <random>

#include "differential/program.h"

namespace lanewise::differential {

// The standard's distributions differ between libraries, and a seed must mean the same everywhere.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint32_t word() { return static_cast<uint32_t>(engine_()); }
  uint32_t below(size_t count) { return static_cast<uint32_t>(engine_() % count); }
  bool percent(uint32_t chance) { return below(100) < chance; }
  template <typename T>
  T among(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// What an expression may use.
struct Reach {
  bool uniform_only = false;    // it must be the same in the whole workgroup
  bool reads_shared = false;    // nobody is writing to the workgroup's memory
  bool has_rare_types = false;  // other than 32-bit numbers
  std::vector<std::string> counters;
  std::vector<std::string> uniform_counters;
};

// Fills the holes of a pattern. A hole is $ and a letter: the initial of a variable of the sort wanted (see print.cpp),
// x for an index, c for a small constant, or n for a uint that is the same in the whole workgroup.
Piece fill(Dice& dice, const Reach& reach, Sort sort, std::string_view pattern, uint32_t depth);

}  // namespace lanewise::differential
