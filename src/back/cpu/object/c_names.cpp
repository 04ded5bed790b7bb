#include "back/cpu/object/c_names.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace lanewise::cpu {
namespace {

// The keywords of both languages, and the macros of their usual headers that look like ordinary names.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield"
    " compl concept const const_cast consteval constexpr constinit continue decltype default delete do double"
    " dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable namespace"
    " new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " restrict return short signed sizeof static static_assert static_cast struct switch template this thread_local"
    " throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile while xor"
    " xor_eq complex errno imaginary linux noreturn stderr stdin stdout unix BUFSIZ EOF I INFINITY M_E M_PI NAN NULL ";

bool is_digit(char32_t letter) { return letter >= '0' && letter <= '9'; }
bool is_alphanumeric(char32_t letter) { return is_digit(letter) || ((letter | 32) >= 'a' && (letter | 32) <= 'z'); }

// A byte that is no part of a UTF-8 sequence stands for itself.
std::u32string code_points(std::string_view text) {
  std::u32string points;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const size_t length = std::countl_one(lead);
    const bool is_sequence = length >= 2 && length <= std::min<size_t>(text.size(), 4) &&
                             std::ranges::all_of(text.substr(1, length - 1), [](char c) { return (c & 0xC0) == 0x80; });
    char32_t point = is_sequence ? lead & (0x7F >> length) : lead;
    for (size_t index = 1; is_sequence && index < length; ++index) point = point << 6 | (text[index] & 0x3F);
    points += point;
    text.remove_prefix(is_sequence ? length : 1);
  }
  return points;
}

}  // namespace

std::string c_identifier(std::string_view name, std::string_view fallback) {
  std::string identifier;
  for (const char32_t point : code_points(name)) {
    if (is_alphanumeric(point)) {
      identifier += static_cast<char>(point);
    } else if (point >= 0x80) {
      identifier += fmt::format("u{:04x}", uint32_t{point});
    } else if (!identifier.empty() && !identifier.ends_with('_')) {
      identifier += '_';
    }
  }
  if (identifier.ends_with('_')) identifier.pop_back();
  if (identifier.empty()) return std::string(fallback);
  return is_digit(identifier[0]) ? fmt::format("{}_{}", fallback, identifier) : identifier;
}

std::string quoted_in_comment(std::string_view text) {
  std::string quoted = "'";
  for (const char32_t point : code_points(text)) {
    // Two question marks start a trigraph.
    if (point >= ' ' && point <= '~' && point != '?' && point != '\\') {
      quoted += static_cast<char>(point);
    } else {
      quoted += fmt::format("<U+{:04X}>", uint32_t{point});
    }
  }
  return quoted + "'";
}

std::string CScope::claim(const std::string& identifier) {
  std::string name = identifier;
  for (uint32_t number = 2; !taken_.insert(name).second; ++number) {
    name = fmt::format("{}{}{}", identifier, identifier.ends_with('_') ? "" : "_", number);
  }
  return name;
}

std::string CScope::claim_member(std::string_view name, std::string_view fallback) {
  const std::string identifier = c_identifier(name, fallback);
  const std::string capitals = in_capitals(identifier);
  const bool is_reserved = reserved_words.find(' ' + identifier + ' ') != std::string_view::npos ||
                           identifier.ends_with("_t") || identifier.ends_with("_MAX") || identifier.ends_with("_MIN") ||
                           capitals.starts_with("LANEWISE_") || identifier.starts_with(prefix_ + '_') ||
                           identifier.starts_with(in_capitals(prefix_) + '_');
  return claim(is_reserved ? identifier + '_' : identifier);
}

std::string in_capitals(std::string text) {
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return text;
}

}  // namespace lanewise::cpu
