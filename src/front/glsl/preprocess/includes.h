// Finds and reads the files that a shader includes, each once.
#pragma once

#include <filesystem>
#include <map>
#include <span>

#include <lanewise/result.h>

namespace lanewise::glsl {

class Includes {
 public:
  explicit Includes(std::vector<std::filesystem::path> folders) : folders_(std::move(folders)) {}

  // It is sought beside each of `includers`, and then in the include folders. An error has no location.
  Result<std::shared_ptr<const Source>> read(std::string name, std::span<const Source* const> includers);

 private:
  Result<std::shared_ptr<const Source>> find(std::string_view name, std::span<const Source* const> includers);

  std::vector<std::filesystem::path> folders_;
  std::map<std::filesystem::path, std::shared_ptr<const Source>> known_;
  uint32_t count_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace lanewise::glsl
