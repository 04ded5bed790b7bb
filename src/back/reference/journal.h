// What buffers and images held before each write. With a copy of the Workgroup, that takes a run back in time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace lanewise::reference {

class Journal {
 public:
  // Call it before the bytes are written.
  void record(std::span<std::byte> bytes) {
    writes_.push_back(bytes);
    saved_.insert(saved_.end(), bytes.begin(), bytes.end());
  }

  size_t mark() const { return writes_.size(); }

  void undo_to(size_t position) {
    for (; writes_.size() > position; writes_.pop_back()) {
      const std::span<std::byte> bytes = writes_.back();
      const size_t kept = saved_.size() - bytes.size();
      std::copy_n(saved_.data() + kept, bytes.size(), bytes.data());
      saved_.resize(kept);
    }
  }

 private:
  std::vector<std::span<std::byte>> writes_;
  std::vector<std::byte> saved_;
};

}  // namespace lanewise::reference
