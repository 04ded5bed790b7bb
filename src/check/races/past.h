// Who made a recorded access, and where in the code. A record has room for only a tick and a small number.
#pragma once

#include <map>

#include "back/reference/observer.h"
#include "check/races/knowledge.h"
#include "symbols/invocation.h"

namespace lanewise::check {

// Operations, each with the calls that led to it.
class Sites {
 public:
  struct Entry {
    uint32_t operation = 0;
    std::vector<uint32_t> calls;
  };

  // Once there is no room for more, all are this one.
  static constexpr uint32_t unknown = 0;

  explicit Sites(const reference::Program& program) : last_(program.operations.size()) {}

  uint32_t of(const reference::Event& event);
  const Entry& operator[](uint32_t site) const { return entries_[site]; }

 private:
  std::vector<Entry> entries_ = {{}};
  std::map<std::pair<uint32_t, std::vector<uint32_t>>, uint32_t> numbers_;
  std::vector<uint32_t> last_;  // by operation
};

// The workgroups that have run so far.
class PastWorkgroups {
 public:
  void add(Tick start, const reference::Program& program, const StageLanes* stage, const symbols::Coordinates& id);
  symbols::Invocation invocation(const reference::Program& program, const StageLanes* stage, Tick tick,
                                 uint32_t local_index) const;

 private:
  // Neighbours in x that each took as many ticks, as most do.
  struct Run {
    Tick start = 0;
    Tick ticks_each = 0;
    symbols::Coordinates first = {};
    uint32_t count = 1;
  };

  std::vector<Run> runs_;
  std::vector<std::array<uint32_t, 2>> stage_ids_;  // a stage's workgroups are numbered on across its batches
};

}  // namespace lanewise::check
