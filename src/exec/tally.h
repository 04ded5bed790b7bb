// What one pipeline has done. It is plain bytes, so that the driver can keep it up to date in a file.
#pragma once

#include <array>
#include <chrono>
#include <span>
#include <string>

namespace lanewise::exec {

struct Tally {
  // A long name loses its end.
  void set_name(std::string_view text);
  std::string name() const;
  void add(const Tally& other);

  std::array<char, 208> letters = {};
  uint64_t pipelines = 0;
  uint64_t dispatches = 0;
  uint64_t checked = 0;
  uint64_t dumped = 0;
  std::chrono::nanoseconds compile = {};
  std::chrono::nanoseconds run = {};
};

// With a '?' for each control character.
std::string printable(std::string_view name);

// A row for each, the dearest first, and their total.
std::string profile_table(std::span<const Tally> tallies);

}  // namespace lanewise::exec
