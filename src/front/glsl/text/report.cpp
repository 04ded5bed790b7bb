#include "front/glsl/text/report.h"

#include <algorithm>
#include <numeric>

namespace lanewise::glsl {
namespace {

constexpr size_t most_errors = 20;
constexpr size_t most_chain_notes = 8;
constexpr size_t longest_suggestion = 64;

// Swapping two neighbours is one edit, and a change of case none.
size_t edits_between(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) { return (a[i] | 0x20) == (b[j] | 0x20); };
  std::array<std::array<size_t, longest_suggestion + 1>, 3> rows = {};
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i - 1, j - 1) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i - 1, j - 2) && same(i - 2, j - 1))
        row[j] = std::min(row[j], rows[(i + 1) % 3][j - 2] + 1);
    }
  }
  return rows[a.size() % 3][b.size()];
}

}  // namespace

Report& Report::add_error(Place place, std::string message) {
  if (++error_count_ > most_errors) {
    add_note({}, fmt::format("stopping after {} errors", most_errors));
    throw GiveUp();
  }
  const Place outside = places_.outside_macros(place);
  outcome_.diagnostics.push_back({Severity::error, places_.location_of(outside), std::move(message)});

  std::vector<Place> chain;
  for (; place.expansion != 0; place = places_.expansion(place.expansion).use) chain.push_back(place);
  for (size_t depth = 0; depth < std::min(chain.size(), most_chain_notes); ++depth) {
    const Place spelled = chain[chain.size() - 1 - depth];
    add_note({spelled.file, spelled.offset},
             fmt::format("expanded from the macro '{}'", places_.expansion(spelled.expansion).macro));
  }
  Place line = places_.included_at(outside.file);
  for (size_t depth = 0; line.file != 0 && depth < most_chain_notes; ++depth, line = places_.included_at(line.file)) {
    add_note(line, "in the file included here");
  }
  return *this;
}

Report& Report::add_note(Place place, std::string message) {
  const Location location = place.file != 0 ? places_.location_of(places_.outside_macros(place)) : Location();
  outcome_.diagnostics.push_back({Severity::note, location, std::move(message)});
  return *this;
}

void Report::refuse(Place place, std::string message) {
  std::vector<Diagnostic> earlier = std::exchange(outcome_.diagnostics, {});
  error_count_ = 0;
  add_error(place, std::move(message));
  outcome_.failure = Failure::unsupported;
  if (earlier.empty()) return;
  outcome_.diagnostics.push_back(
      {Severity::note, earlier[0].location, "the first error without it: " + earlier[0].message});
}

void Suggestion::consider(std::string_view name) {
  const auto [shorter, longer] = std::minmax({name.size(), typed_.size()});
  if (longer > longest_suggestion || longer - shorter > distance_ || name == typed_) return;
  const size_t edits = edits_between(typed_, name);
  if (edits >= shorter || edits > distance_ || (edits == distance_ && (best_.empty() || name >= best_))) return;
  distance_ = edits;
  best_ = name;
}

std::string Suggestion::text() const { return best_.empty() ? "" : fmt::format("; did you mean '{}'?", best_); }

}  // namespace lanewise::glsl
