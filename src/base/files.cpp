#include "base/files.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>

#include <unistd.h>

#include "base/error.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

Error system_error(const fs::path& path, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  return error(in_file(path.string()), "cannot {} it: {}", action, cause);
}

bool write_in_place(const fs::path& path, std::span<const std::byte> bytes) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return false;
  const bool written = bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

Result<std::vector<std::byte>> read_file(const fs::path& path, uint64_t limit) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) return system_error(path, "read");

  // Pipes have no size, so it is only a hint.
  std::error_code no_size;
  const uint64_t size = fs::file_size(path, no_size);
  const auto too_large = [&] {
    const bool is_round = limit % (1 << 20) == 0;
    return error(in_file(path.string()), "it is larger than the limit of {} {}", is_round ? limit >> 20 : limit,
                 is_round ? "MiB" : "bytes");
  };
  if (!no_size && size > limit) return too_large();

  std::vector<std::byte> bytes(no_size ? 4096 : size + 1);
  size_t filled = 0;
  while (true) {
    filled += std::fread(bytes.data() + filled, 1, bytes.size() - filled, file.get());
    if (filled < bytes.size()) break;
    if (filled > limit) return too_large();
    bytes.resize(std::min<uint64_t>(2 * filled, limit + 1));
  }
  if (std::ferror(file.get()) != 0) return system_error(path, "read");
  bytes.resize(filled);
  return bytes;
}

Result<std::shared_ptr<const Source>> read_source(const fs::path& path) {
  const std::vector<std::byte> bytes = LW_TRY(read_file(path, limits::source_bytes));
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return error(in_file(path.string()), "it is UTF-16 text; save it as UTF-8");
  }
  return make_source(path.string(), text);
}

std::shared_ptr<const Source> make_source(std::string name, std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  std::string clean;
  clean.reserve(text.size());
  for (size_t end = text.find('\r'); end != std::string_view::npos; end = text.find('\r')) {
    clean += text.substr(0, end);
    text.remove_prefix(end + 1);
    if (!text.starts_with('\n')) clean += '\n';
  }
  clean += text;
  return std::make_shared<const Source>(Source{std::move(name), std::move(clean)});
}

Result<> write_file(const fs::path& path, std::span<const std::byte> bytes) {
  // A device or a pipe cannot be replaced, and a link must be followed.
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    return write_in_place(path, bytes) ? Result<>() : system_error(path, "write");
  }
  const bool dangles = status.type() == fs::file_type::not_found && fs::is_symlink(path, ignored);
  if (dangles) return write_file(path.parent_path() / fs::read_symlink(path, ignored), bytes);
  const fs::path target = fs::exists(status) ? fs::canonical(path, ignored) : path;

  const fs::path draft = target.parent_path() / fmt::format(".lanewise-{}.part", gettid());
  if (write_in_place(draft, bytes)) {
    if (fs::exists(status)) fs::permissions(draft, status.permissions(), ignored);
    if (std::rename(draft.c_str(), target.c_str()) == 0) return {};
  }
  Error failed = system_error(path, "write");
  fs::remove(draft, ignored);
  return failed;
}

Result<> write_file(const fs::path& path, std::string_view text) {
  return write_file(path, std::as_bytes(std::span(text)));
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain =
        (byte < 0x80 && std::isalnum(byte) != 0) || std::string_view("-._~/").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

std::string lower_case_ending(const fs::path& path) {
  std::string ending = path.extension().string();
  std::ranges::transform(ending, ending.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return ending;
}

}  // namespace lanewise
