// The findings of a whole run, with repeats folded.
#pragma once

#include <deque>
#include <map>

#include "check/suppressions.h"

namespace lanewise::check {

class Findings {
 public:
  explicit Findings(Suppressions suppressions = {}) : suppressions_(std::move(suppressions)) {}

  // Gives the finding to count on: an earlier one of its kind, lines and variable, or else this one. It stays where it
  // is.
  Finding& add(Finding finding);

  // Each new finding from now on gets the note, unless it is empty.
  void note_on_later(std::string note) { note_ = std::move(note); }

  // Those that are not suppressed, in the order in which they were found.
  const std::deque<Finding>& so_far() const { return reported_; }
  // The same without what another one explains, such as a race across a barrier that diverged.
  std::vector<Finding> settled() const { return without_consequences(reported_); }
  std::vector<Finding> settled_suppressed() const { return without_consequences(suppressed_); }
  size_t suppressed_count() const { return settled_suppressed().size(); }
  // Of all that were found, suppressed or not.
  size_t size() const { return by_key_.size(); }

 private:
  using Key = std::tuple<Kind, std::string, std::string, std::string>;

  std::vector<Finding> without_consequences(const std::deque<Finding>& findings) const;

  Suppressions suppressions_;
  std::string note_;
  std::deque<Finding> reported_;
  std::deque<Finding> suppressed_;
  std::map<Key, Finding*> by_key_;
};

}  // namespace lanewise::check
