#include "check/findings.h"

#include <algorithm>

#include <fmt/core.h>

namespace lanewise::check {
namespace {

std::string line_name(const Site& site) {
  return site.location.source ? fmt::format("{}:{}", site.location.source->name, site.location.line) : "";
}

// Whether a read that races finds its memory written depends on the schedule alone.
bool explains(const Finding& cause, const Finding& finding) {
  if (cause.kind == Kind::barrier_divergence) return finding.spans_barrier;
  if (cause.kind != Kind::data_race || finding.kind != Kind::uninitialized) return false;
  const std::string read = line_name(finding.other.value_or(finding.site));
  return cause.root_variable() == finding.root_variable() &&
         (read == line_name(cause.site) || read == line_name(cause.other.value()));
}

}  // namespace

Finding& Findings::add(Finding finding) {
  const std::string other = finding.kind == Kind::data_race ? line_name(finding.other.value()) : "";
  const std::string subject = finding.kind == Kind::undefined_result ? std::to_string(finding.site.location.column)
                                                                     : std::string(finding.root_variable());
  if (!note_.empty()) finding.notes.push_back(note_);
  Finding*& known = by_key_[{finding.kind, line_name(finding.site), other, subject}];
  if (known == nullptr)
    known = &(suppressions_.matches(finding) ? suppressed_ : reported_).emplace_back(std::move(finding));
  return *known;
}

std::vector<Finding> Findings::without_consequences(const std::deque<Finding>& findings) const {
  std::vector<Finding> kept;
  for (const Finding& finding : findings) {
    const auto is_cause = [&](const Finding& cause) { return explains(cause, finding); };
    if (std::ranges::none_of(reported_, is_cause) && std::ranges::none_of(suppressed_, is_cause))
      kept.push_back(finding);
  }
  return kept;
}

}  // namespace lanewise::check
