#pragma once

#include <string_view>

#include "front/glsl/text/places.h"

namespace lanewise::glsl {

enum class TokenKind : uint8_t {
  end,
  name,
  number,  // anything that starts as one
  string,  // with its quotes
  punctuation,
  stray,  // a character that GLSL has no use for, or a string with no end
};

struct Token {
  std::string_view text;
  Place place;
  TokenKind kind = TokenKind::end;
  bool starts_line = false;
  bool follows_space = false;
  bool is_spent = false;  // a macro's name that came out of that macro, and so stays as it is
  bool is_from_expanded_argument = false;

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_name() const { return kind == TokenKind::name; }
  bool is_end() const { return kind == TokenKind::end; }
};

using Tokens = std::vector<Token>;

// For a message: "'x'", or "the end".
inline std::string quoted(const Token& token) {
  return token.is_end() ? "the end" : "'" + std::string(token.text) + "'";
}

}  // namespace lanewise::glsl
