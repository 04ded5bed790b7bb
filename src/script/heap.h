// All of a script's memory, as one buffer that never moves.
#pragma once

#include <map>

#include "runtime/resources.h"
#include "spirv/script_abi.h"

namespace lanewise::script {

// Cells with no gaps, x varying fastest.
struct Block {
  uint32_t offset = 0;  // in the heap
  Record record;
  Buffer bytes;
};

class Heap {
 public:
  static Result<Heap> create(const Description& description);

  Buffer whole() const { return {memory_.get(), heap::null}; }
  Block globals() const { return blocks_.begin()->second.block; }

  // Zeroed. What the script makes lasts while a global refers to it, and the rest until it is released.
  enum class Owner : uint8_t { host, script };
  Result<Block> allocate(const Record& record, Owner owner);
  void release(const Block& block) { blocks_.at(block.offset).owner = Owner::script; }
  void collect();

  // An offset of 0 is null.
  std::optional<Block> holding(uint32_t offset) const;
  uint32_t handle(uint32_t index) const;
  void set_handle(uint32_t index, uint32_t offset);
  // From and to the form that a pointer has in memory.
  static uint32_t offset_of_stored(uint32_t word) { return word == 0 ? 0 : word ^ heap::null; }
  static uint32_t stored(uint32_t offset) { return offset == 0 ? 0 : offset ^ heap::null; }

 private:
  struct Entry {
    Block block;
    Owner owner = Owner::host;
  };
  struct Unmap {
    void operator()(std::byte* memory) const;
  };

  std::unique_ptr<std::byte, Unmap> memory_;
  uint32_t global_bytes_ = 0;
  uint32_t reserved_ = 0;  // before the first allocation
  std::map<uint32_t, Entry> blocks_;
};

}  // namespace lanewise::script
