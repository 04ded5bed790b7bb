// lanewise test --check. Each job runs in a process of its own, and leaves its findings in a file that they all share.
#pragma once

#include <cstdio>

#include "cli/checking.h"

namespace lanewise::cli {

class CheckedSuite {
 public:
  // The arguments must outlive it. Without --check, it refuses the checker's other flags, and writes nothing.
  static Result<CheckedSuite> open(const TestArguments& arguments);

  Status check_job(const std::string& file) const;
  // Once every job has ended.
  Result<> write_sarif() const;

 private:
  CheckedSuite(const TestArguments& arguments, check::Suppressions suppressions)
      : arguments_(arguments), suppressions_(std::move(suppressions)) {}

  const TestArguments& arguments_;
  check::Suppressions suppressions_;
  std::shared_ptr<std::FILE> results_;  // a line of SARIF for each finding
};

}  // namespace lanewise::cli
