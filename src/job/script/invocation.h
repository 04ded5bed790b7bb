// The text of --invoke.
#pragma once

#include <lanewise/result.h>

namespace lanewise::job {

struct Invocation {
  std::string name;
  std::vector<std::string> values;  // one for each scalar or allocation
};

// "f", "f()" or "f(1, {2.5f, 3}, picture)".
Result<Invocation> parse_invocation(std::string_view text);

}  // namespace lanewise::job
