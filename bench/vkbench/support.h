// Failure, files and child processes.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

namespace vkbench {

namespace fs = std::filesystem;
using Bytes = std::vector<uint8_t>;

[[noreturn]] inline void fail(const std::string& message) { throw std::runtime_error(message); }

inline std::string read_file(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail("cannot read " + path.string());
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

template <class Map>
auto& look_up(Map& map, const std::string& name, const std::string& what) {
  auto found = map.find(name);
  if (found == map.end()) fail("unknown " + what + " '" + name + "'");
  return found->second;
}

// Runs `work` in a child process and returns its wait status.
template <class Work>
int in_child_process(Work work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) fail("cannot start a process");
  if (child == 0) {
    const int code = work();
    std::fflush(nullptr);
    _exit(code);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace vkbench
