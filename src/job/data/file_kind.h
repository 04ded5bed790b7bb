// The kinds of data file.
#pragma once

#include <filesystem>

#include <lanewise/result.h>

#include "base/limits.h"

namespace lanewise::job {

enum class FileKind : uint8_t { npy, png, jpeg, raw, printed };

// By its ending, in either case. "-" is printed.
Result<FileKind> kind_of_file(const std::filesystem::path& path);

inline bool is_picture(FileKind kind) { return kind == FileKind::png || kind == FileKind::jpeg; }

inline uint64_t most_bytes(FileKind kind) {
  return is_picture(kind) ? limits::picture_file_bytes : limits::buffer_bytes;
}

}  // namespace lanewise::job
