// A small buffer that a kernel only adds to, such as a histogram, has a tally in each thread's scratch. Atomics update
// that with plain instructions, and it is added to the buffer when the thread has run its range of tiles.
//
// Nothing can tell: the kernel does not read the buffer or use what the atomics return, and orders nothing for other
// threads. The same goes for the least, the greatest and the bitwise updates.
#pragma once

#include "back/cpu/codegen/regions.h"

namespace lanewise::cpu::codegen {

class Tallies {
 public:
  struct Tally {
    const Node* atomic = nullptr;  // any of those on the buffer
    llvm::Value* words = nullptr;
    llvm::Value* is_in_use = nullptr;  // false if the buffer is too large, or is bound a second time
  };

  // Finds such buffers, and clears their tallies.
  Tallies(Frame& frame, Regions& regions, const lane::NodeMap<uint32_t>& uses);

  const Tally* find(const Node& atomic) const;
  void add_to_buffers();

 private:
  llvm::Value* are_apart(const Node& access, const Node& other);
  // Calls `body` with the byte offset of each slice of words, if the tally is in use.
  void for_each_slice(const Tally& tally, llvm::function_ref<void(llvm::Value*)> body);

  Frame& frame_;
  Regions& regions_;
  std::map<uint64_t, Tally> tallies_;  // by slot
};

}  // namespace lanewise::cpu::codegen
