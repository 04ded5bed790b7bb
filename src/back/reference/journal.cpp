#include "back/reference/journal.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace lanewise::reference {

void Journal::record(std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  saved_.insert(saved_.end(), bytes.begin(), bytes.end());
  if (!writes_.empty() && writes_.back().data() + writes_.back().size() == bytes.data()) {
    writes_.back() = {writes_.back().data(), writes_.back().size() + bytes.size()};
  } else {
    writes_.push_back(bytes);
  }
}

void Journal::undo() {
  size_t end = saved_.size();
  for (auto write = writes_.rbegin(); write != writes_.rend(); ++write) {
    end -= write->size();
    std::copy_n(saved_.data() + end, write->size(), write->data());
  }
  *this = {};
}

void Journal::append(const Journal& later) {
  std::unordered_map<const std::byte*, size_t> known;
  const auto is_new = [&](std::span<std::byte> write) {
    size_t& longest = known[write.data()];
    return std::exchange(longest, std::max(longest, write.size())) < write.size();
  };
  // Going through a long journal for the sake of a short one would make a run's time quadratic.
  if (writes_.size() <= 4 * later.writes_.size()) std::ranges::for_each(writes_, is_new);
  const std::byte* saved = later.saved_.data();
  for (const std::span<std::byte> write : later.writes_) {
    if (is_new(write)) {
      writes_.push_back(write);
      saved_.insert(saved_.end(), saved, saved + write.size());
    }
    saved += write.size();
  }
}

}  // namespace lanewise::reference
