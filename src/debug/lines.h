// When an invocation begins a line, which is where a debugger stops.
//
// It begins one when it runs a statement on another line than its last in the same call. So coming back from a call
// to the middle of a line begins nothing.
#pragma once

#include "symbols/symbols.h"

namespace lanewise::debug {

using reference::Mask;

// Of one program, by operation.
class LineTable {
 public:
  struct Entry {
    uint32_t key = 0;  // for a line, in one inlined call; 0 outside the author's statements
    uint32_t inline_depth = 0;
    bool is_revisited = false;   // a statement of several lines is back on an earlier one
    bool starts_afresh = false;  // it heads a loop around the author's code, as in a reduction
    bool repeats_line = false;   // it heads a loop that lies all on one line
    bool may_call_host = false;
  };

  explicit LineTable(const symbols::Symbols& symbols);

  const Entry& operator[](uint32_t operation) const { return entries_[operation]; }

 private:
  void find_one_line_loops(const symbols::Symbols& symbols);

  std::vector<Entry> entries_;
};

// What the next instruction of a subgroup means for its lanes.
struct Arrival {
  Mask on_statement = 0;
  Mask begins_line = 0;
  Mask enters_function = 0;
  uint32_t depth = 0;  // of calls, inlined ones included
};

// The last line of each lane of a subgroup, at each depth of calls.
class Trail {
 public:
  // Call it once before each instruction.
  Arrival arrive(const LineTable& lines, const reference::Subgroup& subgroup) {
    const LineTable::Entry& entry = lines[subgroup.next];
    if (entry.starts_afresh) clear();
    if (entry.key == 0) return {};
    if (entry.key == last_key_ && subgroup.active == last_active_) return {subgroup.active, 0, 0, depth_};
    return change_line(lines, subgroup);
  }

  void clear() {
    last_key_ = 0;
    marks_.clear();
  }

 private:
  struct Mark {
    uint32_t depth = 0;
    uint32_t key = 0;
    Mask lanes = 0;
  };

  Arrival change_line(const LineTable& lines, const reference::Subgroup& subgroup);

  uint32_t last_key_ = 0;
  Mask last_active_ = 0;
  uint32_t depth_ = 0;
  std::vector<Mark> marks_;  // a lane is in at most one of each depth
};

uint32_t depth_of(const LineTable& lines, std::span<const uint32_t> calls, uint32_t operation);

}  // namespace lanewise::debug
