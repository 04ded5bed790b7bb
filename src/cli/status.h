// How a command ends.
#pragma once

#include <functional>

#include <lanewise/result.h>

namespace lanewise::cli {

enum class Status : uint8_t { success = 0, failed = 1, bad_input = 2, unsupported = 3, timed_out = 4 };

Status status_of(Failure failure);

// Prints the diagnostics on standard error.
Status report(const Error& error);

// Runs a command to its end, which includes running out of memory and failing to write its standard output.
Status finish(const std::function<Result<Status>()>& command);

}  // namespace lanewise::cli
