#include "cli/whole_files.h"

#include <array>
#include <atomic>
#include <csignal>

#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<int> held_signal = 0;

// A mask would not do: the signal would go to one of the device's threads.
class HeldSignals {
 public:
  HeldSignals() {
    for (size_t index = 0; index < signals.size(); ++index) {
      handlers_[index] = std::signal(signals[index], [](int number) { held_signal = number; });
    }
  }

  ~HeldSignals() {
    for (size_t index = 0; index < signals.size(); ++index) std::signal(signals[index], handlers_[index]);
    if (const int number = held_signal.exchange(0)) std::raise(number);
  }

 private:
  static constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  std::array<void (*)(int), signals.size()> handlers_;
};

}  // namespace

Result<> check_writable(const fs::path& path) {
  const Location file = in_file(path.string());
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status)) return error(file, "cannot write it: it is a folder");

  // A plain file is replaced by a new one in its folder.
  const bool is_allowed = !fs::exists(status) || access(path.c_str(), W_OK) == 0;
  const fs::path folder = (fs::exists(status) ? fs::canonical(path, ignored) : path).parent_path() / ".";
  if (is_allowed && (fs::is_other(status) || access(folder.c_str(), W_OK) == 0)) return {};
  return error(file, "cannot write it: {}", std::generic_category().message(errno));
}

Result<> write_whole(const fs::path& path, std::span<const std::byte> bytes) {
  // A pipe may wait for its reader for ever, and leaves no file behind.
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return write_file(path, bytes);
  const HeldSignals held;
  return write_file(path, bytes);
}

Result<> write_whole(const fs::path& path, std::string_view text) {
  return write_whole(path, std::as_bytes(std::span(text)));
}

}  // namespace lanewise::cli
