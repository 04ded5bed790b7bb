// The commonest cases of a plain access, in which a few ticks show that there is no race. Each leaves the records as
// the general comparison would, or as good, and says false for any other case.
#pragma once

#include "check/races/shadow_memory.h"

namespace lanewise::check {

struct QuickCheck {
  bool write(Record* first, Record now) const {
    if (first->tick() >= oldest) {
      for (const Record* at = first;; at += step) {
        if (!precedes(*at, now, at->kind() == AccessKind::read ? reads_settled : writes_settled)) return false;
        if (!at->has_next()) break;
      }
    }
    *first = now;
    return true;
  }

  // For at most a write and then two reads.
  bool read(Record* first, Record now) const {
    const Record earlier = *first;
    if (earlier.tick() < oldest) return *first = now, true;
    if (earlier.kind() == AccessKind::read) return add_reader(first, now);
    if (earlier.kind() != AccessKind::write || !precedes(earlier, now, writes_settled)) return false;
    if (earlier.has_next()) return add_reader(first + step, now);
    if (earlier.tick() == now.tick()) return true;
    *first = earlier.with_next(true);
    first[step] = now;
    return true;
  }

  bool precedes(Record earlier, Record now, Tick settled) const {
    return earlier.tick() >= group_start && (earlier.tick() < settled || earlier.invocation() == now.invocation());
  }

  bool is_unordered(Record earlier, Record now) const {
    return earlier.tick() >= std::max(reads_unordered, group_start) && earlier.invocation() != now.invocation();
  }

  bool add_reader(Record* slot, Record now) const {
    const Record one = *slot;
    if (one.kind() != AccessKind::read) return false;
    const bool follows_one = precedes(one, now, reads_settled);
    if (!follows_one && !is_unordered(one, now)) return false;
    if (!one.has_next()) {
      if (!follows_one) slot[step] = now;
      *slot = follows_one ? now : one.with_next(true);
      return true;
    }
    const Record other = slot[step];
    if (other.kind() != AccessKind::read || other.has_next()) return false;
    if (precedes(other, now, reads_settled)) {
      (follows_one ? *slot : slot[step]) = now;
    } else if (!is_unordered(other, now)) {
      return false;
    } else if (follows_one) {
      *slot = now.with_next(true);
    } else if ((one.invocation() ^ other.invocation()) >> lane_bits == 0 &&
               (one.invocation() ^ now.invocation()) >> lane_bits != 0) {
      slot[step] = now;
    }
    return true;
  }

  Tick oldest;  // a record from before it is none
  Tick group_start;
  Tick writes_settled;  // the workgroup's writes before it precede this access
  Tick reads_settled;
  Tick reads_unordered;  // nobody else's reads from it on do
  uint64_t step;
  uint32_t lane_bits;
};

}  // namespace lanewise::check
