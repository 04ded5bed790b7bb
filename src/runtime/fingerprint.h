// Names a sequence of values by 128 bits.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace lanewise {

class Fingerprint {
 public:
  // Each has its length before it, so "ab", "c" differs from "a", "bc".
  void add(std::string_view text);

  template <typename Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  void add(Number number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  void add(std::span<const uint32_t> words) {
    add(std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
  }

  template <typename... Values>
  static Fingerprint of(const Values&... values) {
    Fingerprint fingerprint;
    (fingerprint.add(values), ...);
    return fingerprint;
  }

  static constexpr size_t digit_count = 32;
  // In hexadecimal.
  std::string digits() const;

 private:
  std::string bytes_;
};

}  // namespace lanewise
