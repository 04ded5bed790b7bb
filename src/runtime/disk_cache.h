// Bytes that were costly to make, kept between runs. Any number of threads and processes may share a folder.
//
// Nothing here fails. An entry that is missing, damaged or unreadable is a miss, and one that cannot be written is
// lost.
#pragma once

#include <filesystem>
#include <optional>

#include "runtime/fingerprint.h"

namespace lanewise {

class DiskCache {
 public:
  static constexpr uint64_t usual_capacity = uint64_t{256} << 20;

  // The one in the XDG cache folder. None if LANEWISE_CACHE is "off", or if this build cannot be told from another.
  static std::optional<DiskCache> of_user();

  explicit DiskCache(std::filesystem::path folder, uint64_t capacity = usual_capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  // An entry is found only by the build that stored it.
  std::optional<std::string> find(const Fingerprint& key) const;
  // Makes room by dropping the entries that have gone unused for longest.
  void store(const Fingerprint& key, std::string_view bytes) const;

 private:
  std::filesystem::path path_of(Fingerprint key) const;

  std::filesystem::path folder_;
  uint64_t capacity_;
};

}  // namespace lanewise
