// An entry is a file named by its key, which holds a checksum and then the bytes. It appears by a rename, so it needs
// no lock. Entries lie in sixteen folders with a share of the capacity each, so that making room reads few names.
#include "runtime/disk_cache.h"

#include <algorithm>
#include <cstdlib>

#include <sys/stat.h>

#include "base/files.h"
#include "runtime/build_id.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t share_count = 16;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string checksum_of(const fs::path& entry, std::string_view bytes) {
  return Fingerprint::of(entry.filename().native(), bytes).digits();
}

void make_room(const fs::path& folder, uint64_t bytes_to_keep) {
  struct File {
    fs::file_time_type used;
    uint64_t size;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code failed;
  for (fs::directory_iterator file(folder, failed); !failed && file != fs::directory_iterator();
       file.increment(failed)) {
    std::error_code is_gone;
    const uint64_t size = file->file_size(is_gone);
    if (!is_gone) files.push_back({file->last_write_time(is_gone), size, file->path()});
  }
  std::ranges::sort(files, std::greater(), &File::used);
  uint64_t total = 0;
  for (const File& file : files) {
    total += file.size;
    if (total > bytes_to_keep) fs::remove(file.path, failed);
  }
}

}  // namespace

std::optional<DiskCache> DiskCache::of_user() {
  if (variable("LANEWISE_CACHE") == "off" || build_id().empty()) return std::nullopt;
  fs::path root = variable("XDG_CACHE_HOME");
  if (!root.is_absolute()) root = fs::path(variable("HOME")) / ".cache";
  return root.is_absolute() ? std::optional(DiskCache(root / "lanewise" / "code")) : std::nullopt;
}

fs::path DiskCache::path_of(Fingerprint key) const {
  key.add(build_id());
  const std::string name = key.digits();
  return folder_ / name.substr(0, 1) / name;
}

std::optional<std::string> DiskCache::find(const Fingerprint& key) const {
  const fs::path path = path_of(key);
  std::error_code failed;
  // What is not a plain file has no size.
  if (fs::file_size(path, failed) > capacity_ / share_count) return std::nullopt;
  const Result<std::vector<std::byte>> file = read_file(path);
  if (!file || file->size() < Fingerprint::digit_count) return std::nullopt;

  const std::string_view text(reinterpret_cast<const char*>(file->data()), file->size());
  const std::string_view bytes = text.substr(Fingerprint::digit_count);
  if (!text.starts_with(checksum_of(path, bytes))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), failed);
  return std::string(bytes);
}

void DiskCache::store(const Fingerprint& key, std::string_view bytes) const {
  const fs::path path = path_of(key);
  const std::string text = checksum_of(path, bytes).append(bytes);
  if (text.size() > capacity_ / share_count) return;

  std::error_code ignored;
  fs::create_directories(folder_.parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);  // private, because what it holds gets run
  fs::create_directory(path.parent_path(), ignored);
  fs::remove(path, ignored);
  make_room(path.parent_path(), capacity_ / share_count - text.size());
  if (write_file(path, text)) fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

}  // namespace lanewise
