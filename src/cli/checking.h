// One file under the checker, as `check` and `test --check` both run it.
#pragma once

#include "check/findings.h"
#include "cli/commands.h"

namespace lanewise::cli {

struct CheckOutcome {
  // The findings, then any failure, and a line that sums them up.
  void print(const std::string& file) const;
  Status status() const;

  std::vector<check::Finding> findings;
  size_t suppressed = 0;
  std::optional<Error> failure;  // what ended the run, or a missed expectation
};

Result<check::Suppressions> load_suppressions(const CheckFlags& flags);

// Ctrl-C prints what has been found so far, before it ends the process.
CheckOutcome check_file(RunArguments arguments, const CheckFlags& flags, const check::Suppressions& suppressions);

}  // namespace lanewise::cli
