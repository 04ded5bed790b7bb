#include "check/finding.h"

#include <fmt/core.h>

namespace lanewise::check {
namespace {

std::string site_text(Severity severity, const Site& site, const std::string& message) {
  std::string text = Diagnostic{severity, site.location, message}.to_string();
  if (site.invocation) text += fmt::format("  in {}\n", site.invocation->description());
  for (size_t depth = 0; depth < site.stack.size() && (site.invocation || site.stack.size() > 1); ++depth) {
    const symbols::Frame& frame = site.stack[depth];
    text += fmt::format("  #{} {} at {}:{}\n", depth, frame.function, frame.location.source->name, frame.location.line);
  }
  return text;
}

}  // namespace

std::string_view Finding::root_variable() const {
  return std::string_view(variable).substr(0, variable.find_first_of(".[("));
}

std::string Finding::to_string() const {
  std::string text = site_text(Severity::error, site, fmt::format("{}: {}", name_of(kind), site.message));
  if (other) text += site_text(Severity::note, *other, other->message);
  for (const std::string& note : notes) text += fmt::format("note: {}\n", note);
  if (count > 1) text += fmt::format("note: this happened {} times\n", count);
  return text;
}

}  // namespace lanewise::check
