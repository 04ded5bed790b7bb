// Whole files in and out.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

#include <lanewise/result.h>

#include "base/limits.h"

namespace lanewise {

Result<std::vector<std::byte>> read_file(const std::filesystem::path& path, uint64_t limit = limits::buffer_bytes);

// Text as people save it: a UTF-8 byte order mark is dropped and every line ending becomes '\n'.
Result<std::shared_ptr<const Source>> read_source(const std::filesystem::path& path);
std::shared_ptr<const Source> make_source(std::string name, std::string_view text);

// The file is either whole or as it was, whatever happens meanwhile.
Result<> write_file(const std::filesystem::path& path, std::span<const std::byte> bytes);
Result<> write_file(const std::filesystem::path& path, std::string_view text);

// A relative path stays relative.
std::string uri_of(std::string_view path);

// ".spv" for "A.SPV".
std::string lower_case_ending(const std::filesystem::path& path);

}  // namespace lanewise
