#include "cli/status.h"

#include <csignal>
#include <new>
#include <system_error>

#include <unistd.h>

#include "base/error.h"
#include "cli/terminal.h"

namespace lanewise::cli {
namespace {

// It may run on any thread, and inside LLVM, which cannot be unwound. So it takes no lock and no memory.
[[noreturn]] void end_for_lack_of_memory() {
  constexpr std::string_view message = "lanewise: error: there is not enough memory\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(static_cast<int>(Status::bad_input));
}

}  // namespace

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
  std::set_new_handler(end_for_lack_of_memory);
  // A write past `ulimit -f` then fails as on a full disk. Unlike SIG_IGN, a handler does not pass to other programs.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const Result<Status> status = command();
    if (!status) return report(status.error());
    return output_was_lost() ? report(error({}, "cannot write to standard output")) : *status;
  } catch (const std::bad_alloc&) {
    end_for_lack_of_memory();
  } catch (const std::system_error& problem) {
    if (problem.code() != std::errc::resource_unavailable_try_again) throw;
    return report(error({}, "there is not enough memory for another thread, or there are too many"));
  }
}

}  // namespace lanewise::cli
