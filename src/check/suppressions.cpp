#include "check/suppressions.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/error.h"
#include "base/text.h"

namespace lanewise::check {
namespace {

// Brackets are common in the names of variables, so only * and ? are special.
std::string glob_of(std::string_view pattern) {
  std::string glob;
  for (const char letter : pattern)
    glob += letter == '[' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return glob;
}

void add_names(const Location& location, std::vector<std::string>& names) {
  if (!location.source) return;
  for (std::string_view file = location.source->name;; file.remove_prefix(file.find('/') + 1)) {
    names.emplace_back(file);
    names.push_back(fmt::format("{}:{}", file, location.line));
    if (file.find('/') == std::string_view::npos) return;
  }
}

std::vector<std::string> names_in(const Finding& finding) {
  std::vector<std::string> names = {finding.variable, std::string(finding.root_variable())};
  for (const Site* site : {&finding.site, finding.other ? &*finding.other : &finding.site}) {
    add_names(site->location, names);
    for (const symbols::Frame& frame : site->stack) names.push_back(frame.function);
  }
  return names;
}

}  // namespace

Result<Suppressions> Suppressions::parse(const std::shared_ptr<const Source>& source) {
  Suppressions all;
  uint32_t number = 0;
  for (const auto piece : std::views::split(source->text, '\n')) {
    const std::string_view whole(piece.begin(), piece.end());
    const std::string_view line =
        trimmed(whole.substr(0, whole.starts_with('#') ? 0 : std::min(whole.find(" #"), whole.find("\t#"))));
    const Location place = {source, ++number, static_cast<uint32_t>(line.data() - whole.data() + 1)};
    if (line.empty()) continue;
    const std::string_view kind = line.substr(0, line.find_first_of(": \t"));
    if (kind != "*" && std::ranges::count(kind_texts, kind, &KindText::name) == 0) {
      return error(place, "'{}' is not a kind of finding", kind)
          .note({}, "a line is KIND:PATTERN, and KIND is * or one of {}",
                fmt::join(kind_texts | std::views::transform(&KindText::name), ", "));
    }
    std::string_view pattern = trimmed(line.substr(kind.size()));
    if (pattern.starts_with(':')) pattern = trimmed(pattern.substr(1));
    if (pattern.empty()) {
      return error(place, "'{}' needs a file, a FILE:LINE, a function or a variable after it, or * for all", kind);
    }
    all.rules_.push_back({std::string(kind), glob_of(pattern)});
  }
  return all;
}

bool Suppressions::matches(const Finding& finding) const {
  const std::vector<std::string> names = names_in(finding);
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto fits = [&](const std::string& name) { return fnmatch(rule.pattern.c_str(), name.c_str(), 0) == 0; };
    return (rule.kind == "*" || rule.kind == name_of(finding.kind)) && std::ranges::any_of(names, fits);
  });
}

}  // namespace lanewise::check
