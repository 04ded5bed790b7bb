#include "cli/child.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

namespace lanewise::cli {
namespace {

constexpr size_t kept_bytes = size_t{1} << 20;

Error cannot_start() { return error({}, "cannot start a process: {}", std::generic_category().message(errno)); }

// The end is where a failure is explained, and a job may print without end.
void keep_end(std::string& output) { output.erase(0, output.size() - std::min(output.size(), kept_bytes)); }

}  // namespace

Result<Child> Child::start(const std::string& name, Output output, const std::function<Result<Status>()>& work) {
  Child child;
  child.name_ = name;
  Stream written;
  if (output == Output::captured) {
    std::array<int, 2> ends = {};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return cannot_start();
    child.capture_.reset(fdopen(ends[0], "r"));
    written.reset(fdopen(ends[1], "w"));
    if (!child.capture_ || !written) return cannot_start();
  }

  std::signal(SIGCHLD, SIG_DFL);  // if our parent ignored it, there would be no status to wait for
  const pid_t parent = getpid();
  child.id_ = fork();
  if (child.id_ < 0) return cannot_start();
  if (child.id_ > 0) return child;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) std::raise(SIGKILL);
  if (written) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(written.get()), stream);
  }
  std::_Exit(static_cast<int>(finish(work)));
}

bool Child::read_some() {
  std::array<char, 1 << 16> text;
  const ssize_t size = read(fileno(capture_.get()), text.data(), text.size());
  if (size < 0) return errno == EINTR;
  output_.append(text.data(), size);
  if (output_.size() > 2 * kept_bytes) keep_end(output_);
  return size > 0;
}

size_t Child::first_to_end(std::span<Child> children) {
  std::vector<pollfd> pipes;
  for (const Child& child : children) pipes.push_back({.fd = fileno(child.capture_.get()), .events = POLLIN});
  while (true) {
    if (poll(pipes.data(), pipes.size(), -1) < 0) continue;
    for (size_t index = 0; index < children.size(); ++index) {
      if (pipes[index].revents != 0 && !children[index].read_some()) return index;
    }
  }
}

ChildOutcome Child::wait() {
  if (capture_) first_to_end({this, 1});
  int ending = 0;
  while (waitpid(id_, &ending, 0) < 0) LW_ASSERT(errno == EINTR);

  keep_end(output_);
  ChildOutcome outcome = {.output = std::move(output_),
                          .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count()};
  if (WIFEXITED(ending)) {
    outcome.status = static_cast<Status>(WEXITSTATUS(ending));
  } else {
    outcome.output += error(in_file(name_), "its process was ended: {}", strsignal(WTERMSIG(ending))).to_string();
  }
  return outcome;
}

}  // namespace lanewise::cli
