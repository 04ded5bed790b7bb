// Text to tokens, with comments and spaces left out.
#pragma once

#include "front/glsl/preprocess/token.h"

namespace lanewise::glsl {

class Lexer {
 public:
  Lexer(std::string_view text, uint32_t file) : text_(text), file_(file) {}

  // A comment with no end is a stray "/*".
  Token next();
  // Whether the next token is on a later line, or there is none.
  bool is_at_line_end();
  // What is left of the line, as it was written.
  Token rest_of_line();

 private:
  void skip_blanks();
  TokenKind scan();
  char at(size_t ahead) const { return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0'; }

  std::string_view text_;
  uint32_t file_;
  size_t offset_ = 0;
  bool starts_line_ = true;
  bool follows_space_ = false;
};

}  // namespace lanewise::glsl
