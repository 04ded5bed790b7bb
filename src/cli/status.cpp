#include "cli/status.h"

#include <new>

#include "base/error.h"
#include "cli/terminal.h"

namespace lanewise::cli {

Status status_of(Failure failure) {
  switch (failure) {
    case Failure::wrong_result: return Status::failed;
    case Failure::bad_input: return Status::bad_input;
    case Failure::unsupported: return Status::unsupported;
    case Failure::timed_out:
    case Failure::cancelled: return Status::timed_out;  // only the time limit cancels; Ctrl-C ends the process
  }
  LW_UNREACHABLE();
}

Status report(const Error& error) {
  print_error(located(error, in_file("lanewise")).to_string());
  return status_of(error.failure);
}

Status finish(const std::function<Result<Status>()>& command) {
  try {
    const Result<Status> status = command();
    if (!status) return report(status.error());
    return output_was_lost() ? report(error({}, "cannot write to standard output")) : *status;
  } catch (const std::bad_alloc&) {
    return report(error({}, "there is not enough memory"));
  }
}

}  // namespace lanewise::cli
