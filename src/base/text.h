// Small readings of text.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace lanewise {

// Nothing if any of the text is left over, or the number does not fit.
template <typename Number, typename... Base>
std::optional<Number> whole_text_as(std::string_view text, Base... base) {
  Number number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number, base...);
  return problem == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace lanewise
