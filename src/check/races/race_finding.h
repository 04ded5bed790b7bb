// A race in words: the two accesses, and what is missing between them.
#pragma once

#include "check/races/past.h"
#include "check/races/shadow_memory.h"
#include "check/reporter.h"

namespace lanewise::check {

struct Race {
  enum class Cause : uint8_t {
    unordered,
    other_class,   // what orders the two does not name their class of memory
    not_coherent,  // they are ordered, but one is private
    narrow_scope,  // both are atomic
  };

  struct Party {
    AccessKind kind = AccessKind::read;
    const Sites::Entry* site = nullptr;  // null if it is not known
    symbols::Invocation invocation;
  };

  std::string variable;
  Channel channel = Channel::shared;
  Reach distance = Reach::device;
  Cause cause = Cause::unordered;
  std::array<Party, 2> parties;
};

// Which access came first depends on the schedule, so the finding is at the one that is later in the source.
Finding describe(const Reporter& reporter, Race race);

}  // namespace lanewise::check
