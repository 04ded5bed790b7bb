// For each unit of the memory that a launch may write, the few past accesses that a later one could race with.
//
// A unit is the smallest scalar that is read or written there, up to a word, or else a texel. It has up to four records
// of eight bytes, each in a plane of its own. The system gives a page only once it is written, so memory that one
// invocation has to itself costs one record, and memory that is only read has no shadow at all.
#pragma once

#include "back/reference/address_space.h"
#include "check/races/knowledge.h"
#include "check/races/memory_facts.h"

namespace lanewise::check {

enum class AccessKind : uint8_t { atomic_read = 0, read = 1, atomic_write = 2, write = 3 };

class Record {
 public:
  static constexpr uint32_t most_sites = 1 << 16;
  static constexpr Tick most_ticks = Tick{1} << 35;

  Record() = default;
  Record(AccessKind kind, uint32_t invocation, uint32_t site, Tick tick)
      : bits_(tick << 29 | uint64_t{site} << 13 | invocation << 3 | static_cast<uint32_t>(kind) << 1) {}

  AccessKind kind() const { return static_cast<AccessKind>(bits_ >> 1 & 3); }
  uint32_t invocation() const { return bits_ >> 3 & 1023; }
  uint32_t site() const { return bits_ >> 13 & (most_sites - 1); }
  Tick tick() const { return bits_ >> 29; }
  bool has_next() const { return (bits_ & 1) != 0; }

  Record with_next(bool has_one) const { return Record((bits_ & ~uint64_t{1}) | has_one); }
  Record with_invocation(uint32_t invocation) const { return Record((bits_ & ~uint64_t{1023 << 3}) | invocation << 3); }

 private:
  explicit Record(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

// Of a range of bytes. Regions that overlap have one between them.
class Shadow {
 public:
  static constexpr uint32_t planes = 4;

  Shadow(uintptr_t first, uint64_t bytes, uint32_t unit, bool is_shared);

  // A unit's records are `plane_size` apart.
  Record* records_at(uint64_t offset) const { return records_.get() + (offset >> unit_bits); }

  const uintptr_t start;
  const uint32_t unit_bits;
  const uint64_t plane_size;
  const bool is_workgroup_memory;

 private:
  struct Unmap {
    size_t bytes;
    void operator()(Record* records) const;
  };

  std::unique_ptr<Record, Unmap> records_;
};

class ShadowMemory {
 public:
  // Where a region lies in its shadow, which is null if nothing writes it.
  struct View {
    const Shadow* shadow = nullptr;
    uint64_t offset = 0;
  };

  // The buffers of `ignored_set` are not the shader's own.
  ShadowMemory(const reference::Program& program, const MemoryFacts& facts, const reference::AddressSpace& memory,
               std::optional<uint32_t> ignored_set);

  const View& view(uint32_t region) const { return views_[region]; }
  bool has(Channel channel) const { return channels_[static_cast<size_t>(channel)]; }

 private:
  void add_shared(const reference::Program& program, const MemoryFacts& facts);

  std::vector<std::unique_ptr<Shadow>> shadows_;
  std::vector<View> views_;
  std::array<bool, channel_count> channels_ = {};
};

}  // namespace lanewise::check
