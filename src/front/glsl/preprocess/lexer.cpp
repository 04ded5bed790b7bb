#include "front/glsl/preprocess/lexer.h"

#include <algorithm>
#include <utility>

namespace lanewise::glsl {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_'; }
bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

}  // namespace

void Lexer::skip_blanks() {
  while (offset_ < text_.size()) {
    const char letter = text_[offset_];
    if (letter == ' ' || (letter >= '\t' && letter <= '\r')) {
      starts_line_ |= letter == '\n';
      ++offset_;
    } else if (letter == '/' && at(1) == '/') {
      offset_ = std::min(text_.find('\n', offset_), text_.size());
    } else if (const size_t end = letter == '/' && at(1) == '*' ? text_.find("*/", offset_ + 2) : text_.npos;
               end != text_.npos) {
      offset_ = end + 2;
    } else {
      return;
    }
    follows_space_ = true;
  }
}

TokenKind Lexer::scan() {
  if (offset_ == text_.size()) return TokenKind::end;
  const char first = text_[offset_++];
  if (is_letter(first)) {
    while (is_letter(at(0)) || is_digit(at(0))) ++offset_;
    return TokenKind::name;
  }
  if (is_digit(first) || (first == '.' && is_digit(at(0)))) {
    const bool is_hexadecimal = first == '0' && (at(0) | 0x20) == 'x';
    // A second point, or one after letters, starts a swizzle.
    bool may_have_point = first != '.';
    for (;; ++offset_) {
      const bool signs_exponent = is_one_of(at(0), "+-") && (text_[offset_ - 1] | 0x20) == (is_hexadecimal ? 'p' : 'e');
      const bool is_point = at(0) == '.' && std::exchange(may_have_point, false);
      if (!is_letter(at(0)) && !is_digit(at(0)) && !signs_exponent && !is_point) return TokenKind::number;
      may_have_point &= is_digit(at(0));
    }
  }
  if (first == '"') {
    while (offset_ < text_.size() && at(0) != '"' && at(0) != '\n') offset_ += at(0) == '\\' && at(1) != '\0' ? 2 : 1;
    if (at(0) != '"') return TokenKind::stray;
    ++offset_;
    return TokenKind::string;
  }
  if (first == '/' && at(0) == '*') {
    offset_ = text_.size();
    return TokenKind::stray;
  }
  if (!is_one_of(first, "()[]{},;.:?~=+-*/%<>!&|^#")) {
    while ((at(0) & 0xC0) == 0x80) ++offset_;
    return TokenKind::stray;
  }
  const bool is_doubled = at(0) == first && is_one_of(first, "+-<>&|^#");
  offset_ += is_doubled ? 1 : 0;
  offset_ += at(0) == '=' && is_one_of(first, is_doubled ? "<>" : "=+-*/%<>!&|^") ? 1 : 0;
  return TokenKind::punctuation;
}

Token Lexer::next() {
  skip_blanks();
  const size_t start = offset_;
  const TokenKind kind = scan();
  const std::string_view text = text_.substr(start, offset_ - start);
  // The end is put on the last line that has text.
  const size_t place = kind == TokenKind::end ? text_.find_last_not_of(" \t\n") + 1 : start;
  return {text.starts_with("/*") ? text.substr(0, 2) : text,
          {file_, static_cast<uint32_t>(place)},
          kind,
          std::exchange(starts_line_, false),
          std::exchange(follows_space_, false)};
}

bool Lexer::is_at_line_end() {
  skip_blanks();
  return starts_line_ || offset_ == text_.size();
}

Token Lexer::rest_of_line() {
  Token rest = {.place = {file_, static_cast<uint32_t>(offset_)}, .kind = TokenKind::stray};
  if (is_at_line_end()) return rest;
  rest.place.offset = offset_;
  size_t end = offset_;
  for (; !is_at_line_end(); end = offset_) next();
  rest.text = text_.substr(rest.place.offset, end - rest.place.offset);
  return rest;
}

}  // namespace lanewise::glsl
