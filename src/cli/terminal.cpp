#include "cli/terminal.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

namespace lanewise::cli {
namespace {

std::mutex mutex;
bool progress_is_shown = false;
DivertedOutput::Receiver diversion;

void write_now(std::FILE* stream, std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void write_over_progress(std::FILE* stream, std::string_view text, bool is_progress) {
  const std::lock_guard lock(mutex);
  if (progress_is_shown) write_now(stderr, "\r\033[K");
  write_now(stream, text);
  progress_is_shown = is_progress;
}

}  // namespace

void print(std::string_view text) { diversion ? diversion(text) : write_over_progress(stdout, text, false); }

DivertedOutput::DivertedOutput(Receiver receiver) : previous_(std::exchange(diversion, std::move(receiver))) {}

DivertedOutput::~DivertedOutput() { diversion = std::move(previous_); }

void print_error(std::string_view text) { write_over_progress(stderr, text, false); }

bool output_was_lost() { return std::ferror(stdout) != 0; }

bool can_show_progress() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void show_progress(std::string_view text) {
  if (!can_show_progress()) return;
  // Wrapping is off for the line, because only the last row of a wrapped one could be erased.
  write_over_progress(stderr, text.empty() ? "" : fmt::format("\033[?7l{}\033[?7h", text), !text.empty());
}

}  // namespace lanewise::cli
