// Writing a command's files so that Ctrl-C cannot cut one short.
//
// At any other time Ctrl-C simply ends the process, which is the quickest way to stop a compiler or a kernel.
#pragma once

#include <filesystem>
#include <span>

#include <lanewise/result.h>

namespace lanewise::cli {

// Says before a long run that its result could not be saved.
Result<> check_writable(const std::filesystem::path& path);

// A signal to end the process that arrives meanwhile takes effect afterwards.
Result<> write_whole(const std::filesystem::path& path, std::span<const std::byte> bytes);
Result<> write_whole(const std::filesystem::path& path, std::string_view text);

}  // namespace lanewise::cli
