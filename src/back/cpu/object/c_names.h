// A user's names as C and C++ can have them. A shader or a file may be called anything.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace lanewise::cpu {

// ASCII letters, digits and single underscores between them. "größe" is "gru00f6u00dfe", and "3d blur" with the
// fallback "kernel" is "kernel_3d_blur".
std::string c_identifier(std::string_view name, std::string_view fallback);

// In quotes, as ASCII that cannot end a line comment or continue it.
std::string quoted_in_comment(std::string_view text);

// The names of one C scope.
class CScope {
 public:
  // `prefix` starts the names that the header itself declares.
  explicit CScope(std::string prefix) : prefix_(std::move(prefix)) {}

  // The identifier itself if it is free, and otherwise with a number after it.
  std::string claim(const std::string& identifier);
  // A keyword, or what may be a macro or a type, gets an underscore after it.
  std::string claim_member(std::string_view name, std::string_view fallback);

 private:
  std::string prefix_;
  std::set<std::string> taken_;
};

std::string in_capitals(std::string text);

}  // namespace lanewise::cpu
