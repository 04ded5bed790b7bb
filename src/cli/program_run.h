// Running another program so that whoever started this one cannot tell the two apart.
#pragma once

#include <lanewise/result.h>

namespace lanewise::cli {

struct ProgramEnding {
  // Ends this process in the same way.
  [[noreturn]] void repeat() const;

  int status = 0;
  int signal = 0;  // 0 if it exited
};

// It returns only if the program cannot be started.
Error become_program(const std::vector<std::string>& words);

// Passes signals on until the program has ended, and leaves them blocked. The caller must have started no threads.
Result<ProgramEnding> run_program(const std::vector<std::string>& words);

}  // namespace lanewise::cli
