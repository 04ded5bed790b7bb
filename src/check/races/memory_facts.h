// What a program's instructions say about memory in the terms of Vulkan's memory model, worked out before it runs.
#pragma once

#include <vector>

#include "back/reference/program.h"

namespace lanewise::check {

// A scope; and how far apart two invocations are, as the least scope that holds both.
enum class Reach : uint8_t { invocation, subgroup, workgroup, device };

// Synchronisation orders only the classes of memory that it names, so each has a happens-before of its own. A read has
// nothing to make available, so a later write needs only to be ordered after it in any way at all.
enum class Channel : uint8_t { shared, buffer, image, execution };
constexpr size_t channel_count = 4;

struct Semantics {
  bool names(Channel channel) const { return (channels >> static_cast<uint32_t>(channel) & 1) != 0; }

  uint8_t channels = 0;
  bool acquires = false;
  bool releases = false;
};

// Of an access, an atomic, a fence or a barrier.
struct OperationFacts {
  bool ignores(uint32_t component) const { return component < 8 && (ignored_components >> component & 1) != 0; }

  uint8_t ignored_components = 0;  // a swizzle loads the whole vector, but its author reads only some
  bool is_atomic = false;
  bool is_polled = false;               // it is atomic, coherent or volatile, so a loop may be waiting on it
  Reach scope = Reach::device;          // of an atomic or a fence
  Reach coherence = Reach::device;      // beyond this, a plain access stays private however it is synchronised
  std::optional<Reach> execution = {};  // of a barrier
  Semantics semantics = {};
  Semantics if_unequal = {};  // of a compare-exchange that fails
};

// How the program uses a variable, or else all that device addresses reach.
struct MemoryUse {
  bool is_written = false;
  bool is_only_atomic = true;
  uint32_t smallest_scalar = 8;  // in bytes
};

struct MemoryFacts {
  explicit MemoryFacts(const reference::Program& program);

  std::vector<OperationFacts> operations;
  std::unordered_map<spirv::Id, MemoryUse> uses;  // none stands for device addresses
  bool has_narrow_atomics = false;
  bool has_private_accesses = false;        // even to the rest of their workgroup
  bool has_atomic_synchronization = false;  // it has both atomics and something that releases
};

}  // namespace lanewise::check
