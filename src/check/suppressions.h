// The findings that a user knows of and does not want to hear about. docs/checker.md has the format.
#pragma once

#include "check/finding.h"

namespace lanewise::check {

class Suppressions {
 public:
  static Result<Suppressions> parse(const std::shared_ptr<const Source>& source);

  bool matches(const Finding& finding) const;

 private:
  struct Rule {
    std::string kind;
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace lanewise::check
