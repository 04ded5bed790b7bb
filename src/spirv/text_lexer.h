// Splits assembly text into tokens. Line ends mean nothing in it, other than to end a comment.
#pragma once

#include <lanewise/spirv/io.h>

namespace lanewise::spirv {

struct Token {
  std::string_view text;  // as written, with a string's quotes; empty at the end of the text
  uint32_t line = 0;
  uint32_t column = 0;

  bool is_end() const { return text.empty(); }
  bool is_id() const { return text.starts_with('%'); }
  bool is_string() const { return text.starts_with('"'); }
  bool is_raw_word() const { return text.starts_with('!'); }
  // "OpenCL" is an enumerant.
  bool is_opcode() const { return text.size() > 2 && text.starts_with("Op") && text[2] >= 'A' && text[2] <= 'Z'; }

  // A string's bytes.
  std::string unescaped() const;
  // For a message.
  std::string describe() const;
};

class TextLexer {
 public:
  TextLexer(std::shared_ptr<const Source> source, LineRange lines);

  Result<Token> next();
  Location location_of(const Token& token) const { return {source_, token.line, token.column}; }

 private:
  void advance();
  void skip_space_and_comments();
  Token token_from_here(size_t size) const;
  Result<Token> read_string();
  Result<Token> read_word();

  std::shared_ptr<const Source> source_;
  std::string_view rest_;
  uint32_t line_;
  uint32_t column_ = 1;
};

// The token that stands for these bytes.
std::string string_token(std::string_view bytes);

}  // namespace lanewise::spirv
