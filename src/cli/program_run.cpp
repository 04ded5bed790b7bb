#include "cli/program_run.h"

#include <array>
#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

namespace lanewise::cli {
namespace {

// Gives the cause of its failure.
int replace_process(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();
  execvp(pointers[0], pointers.data());
  return errno;
}

Error cannot_run(const std::string& program, int cause) {
  const bool was_searched = cause == ENOENT && program.find('/') == std::string::npos;
  return error({}, "cannot run '{}': {}", program,
               was_searched ? "there is no such program on the PATH" : std::generic_category().message(cause));
}

// Those of job control stop and continue this process as ever.
sigset_t passed_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int kept : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, kept);
  return signals;
}

ProgramEnding pass_signals_to(pid_t child, const sigset_t& signals) {
  int ending = 0;
  while (waitpid(child, &ending, WNOHANG) == 0) {
    siginfo_t sent = {};
    const int number = sigwaitinfo(&signals, &sent);
    // A terminal has told the program itself.
    const bool is_typed = sent.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT || number == SIGWINCH);
    if (number > 0 && number != SIGCHLD && !is_typed) kill(child, number);
  }
  return WIFSIGNALED(ending) ? ProgramEnding{.signal = WTERMSIG(ending)} : ProgramEnding{WEXITSTATUS(ending)};
}

}  // namespace

void ProgramEnding::repeat() const {
  if (signal == 0) std::_Exit(status);
  // A core file of this process would replace the program's.
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  sigset_t others;
  sigfillset(&others);
  sigdelset(&others, signal);
  sigprocmask(SIG_SETMASK, &others, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);  // the first process of a container survives it
}

Error become_program(const std::vector<std::string>& words) { return cannot_run(words[0], replace_process(words)); }

Result<ProgramEnding> run_program(const std::vector<std::string>& words) {
  std::array<int, 2> failure_pipe = {};
  if (pipe2(failure_pipe.data(), O_CLOEXEC) != 0) return cannot_run(words[0], errno);
  const sigset_t signals = passed_signals();
  sigset_t inherited_mask;
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
  const auto inherited_handler = std::signal(SIGCHLD, SIG_DFL);

  const pid_t parent = getpid();
  const pid_t child = fork();
  int cause = child < 0 ? errno : 0;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) std::raise(SIGKILL);
    std::signal(SIGCHLD, inherited_handler);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    cause = replace_process(words);
    std::ignore = write(failure_pipe[1], &cause, sizeof cause);
    std::_Exit(1);
  }
  close(failure_pipe[1]);
  std::ignore = read(failure_pipe[0], &cause, sizeof cause);
  close(failure_pipe[0]);
  const ProgramEnding ending = child > 0 ? pass_signals_to(child, signals) : ProgramEnding();
  if (cause != 0) return cannot_run(words[0], cause);
  return ending;
}

}  // namespace lanewise::cli
