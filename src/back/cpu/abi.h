// How compiled code is called. It holds no address of its own, so the same bytes serve any process.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace lanewise::cpu {

// What compiled code cannot do for itself. Only a shader that prints or reads a clock calls these.
struct Host {
  void* context = nullptr;
  // A debugPrintfEXT, by its result id, for each of `lanes`. Each scalar has `width` words, one for each lane.
  void (*print)(void* context, uint32_t message, const uint64_t* words, uint32_t width, uint64_t lanes) = nullptr;
  uint64_t (*clock)() = nullptr;
};

struct Arguments {
  // The start of each slot's memory. None is null, and at least `slot_minimum_bytes` can be read at each.
  std::byte* const* slots = nullptr;
  const std::atomic<uint32_t>* stop = nullptr;  // loops end early once it is not zero
  std::array<uint32_t, 3> tiles = {};           // how many there are in each dimension
  Host host;
};

constexpr uint32_t slot_minimum_bytes = 8;

// Slot 0 holds the dispatch's parameters, and they begin with its three workgroup counts.
constexpr uint32_t parameter_slot = 0;
constexpr uint32_t group_count_offset = 0;

// The parameters end with the table of what device addresses may reach: a 64-bit count, and that many ranges in rising
// order, of which the first is empty and starts at 0. Each range is a slot too.
struct AddressRange {
  uint64_t start = 0;
  uint32_t size = 0;
};
constexpr uint32_t address_ranges_offset = 8;

constexpr size_t scratch_alignment = 64;

// Runs the tiles [first, end), which are numbered with x changing fastest. No two threads share a scratch block.
using KernelFunction = void (*)(const Arguments* arguments, std::byte* scratch, uint64_t first, uint64_t end);

}  // namespace lanewise::cpu
