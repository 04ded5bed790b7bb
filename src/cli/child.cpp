#include "cli/child.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

namespace lanewise::cli {
namespace {

constexpr size_t kept_bytes = size_t{1} << 20;

Error cannot_start() { return error({}, "cannot start a process: {}", std::generic_category().message(errno)); }

// The end is where a failure is explained.
std::string end_of(std::FILE* file) {
  std::fseek(file, 0, SEEK_END);
  std::string text(std::min<size_t>(std::ftell(file), kept_bytes), '\0');
  std::fseek(file, -static_cast<long>(text.size()), SEEK_END);
  text.resize(std::fread(text.data(), 1, text.size(), file));
  return text;
}

}  // namespace

Result<Child> Child::start(const std::string& name, Output output, const std::function<Result<Status>()>& work) {
  Child child;
  child.name_ = name;
  if (output == Output::captured) {
    child.capture_.reset(fdopen(memfd_create("output", 0), "r"));
    if (!child.capture_) return cannot_start();
  }

  std::signal(SIGCHLD, SIG_DFL);  // if our parent ignored it, there would be no status to wait for
  const pid_t parent = getpid();
  child.id_ = fork();
  if (child.id_ < 0) return cannot_start();
  if (child.id_ > 0) return child;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) std::raise(SIGKILL);
  if (child.capture_) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(child.capture_.get()), stream);
  }
  std::_Exit(static_cast<int>(finish(work)));
}

size_t Child::first_to_end(std::span<const Child> children) {
  while (true) {
    siginfo_t ended = {};
    while (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT) != 0) LW_ASSERT(errno == EINTR);
    const auto found = std::ranges::find(children, ended.si_pid, &Child::id_);
    if (found != children.end()) return found - children.begin();
    waitpid(ended.si_pid, nullptr, 0);  // one that a shell left to this process
  }
}

ChildOutcome Child::wait() {
  int ending = 0;
  while (waitpid(id_, &ending, 0) < 0) LW_ASSERT(errno == EINTR);

  ChildOutcome outcome = {.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count()};
  if (capture_) outcome.output = end_of(capture_.get());
  if (WIFEXITED(ending)) {
    outcome.status = static_cast<Status>(WEXITSTATUS(ending));
  } else {
    outcome.output += error(in_file(name_), "its process was ended: {}", strsignal(WTERMSIG(ending))).to_string();
  }
  return outcome;
}

}  // namespace lanewise::cli
