// What buffers and images held before each write. With a copy of the Workgroup, that takes a run back in time.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace lanewise::reference {

class Journal {
 public:
  // Call it before the bytes are written.
  void record(std::span<std::byte> bytes);
  // Puts back all that was recorded, and forgets it.
  void undo();
  // Takes on the writes that followed this one's. Of those that repeat, only the first matters, so a loop that rewrites
  // a buffer does not make it grow.
  void append(const Journal& later);

  size_t saved_bytes() const { return saved_.size(); }

 private:
  std::vector<std::span<std::byte>> writes_;
  std::vector<std::byte> saved_;
};

}  // namespace lanewise::reference
