#include "spirv/text_lexer.h"

#include "base/error.h"
#include "spirv/lines.h"

namespace lanewise::spirv {
namespace {

bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

bool ends_word(char letter) { return is_space(letter) || letter == ';' || letter == '='; }

}  // namespace

std::string Token::unescaped() const {
  std::string bytes;
  for (size_t at = 1; at + 1 < text.size(); ++at) bytes += text[text[at] == '\\' ? ++at : at];
  return bytes;
}

std::string Token::describe() const {
  constexpr size_t longest = 64;
  if (is_end()) return "the end of the text";
  if (is_string()) return "a string";
  return fmt::format("'{:.{}}{}'", text, longest, text.size() > longest ? "..." : "");
}

TextLexer::TextLexer(std::shared_ptr<const Source> source, LineRange lines)
    : source_(std::move(source)), rest_(lines_of(source_->text, lines.first, lines.count)), line_(lines.first) {}

Result<Token> TextLexer::next() {
  skip_space_and_comments();
  return rest_.starts_with('"') ? read_string() : read_word();
}

void TextLexer::advance() {
  const bool ends_line = rest_.front() == '\n';
  line_ += ends_line ? 1 : 0;
  column_ = ends_line ? 1 : column_ + 1;
  rest_.remove_prefix(1);
}

void TextLexer::skip_space_and_comments() {
  for (bool in_comment = false; !rest_.empty(); advance()) {
    in_comment = rest_.front() == ';' || (in_comment && rest_.front() != '\n');
    if (!in_comment && !is_space(rest_.front())) return;
  }
}

Token TextLexer::token_from_here(size_t size) const { return {rest_.substr(0, size), line_, column_}; }

Result<Token> TextLexer::read_string() {
  size_t last = 1;
  while (last < rest_.size() && rest_[last] != '"') last += rest_[last] == '\\' ? 2 : 1;
  const Token token = token_from_here(last + 1);
  if (last >= rest_.size()) return error(location_of(token), "this string has no closing quote");
  if (token.text.find('\0') != std::string_view::npos) {
    return error(location_of(token), "a string cannot hold a zero byte");
  }
  for (size_t passed = 0; passed <= last; ++passed) advance();
  return token;
}

Result<Token> TextLexer::read_word() {
  size_t size = 0;
  for (; size < rest_.size() && !ends_word(rest_[size]); ++size) {
    if (const auto byte = static_cast<unsigned char>(rest_[size]); byte < ' ') {
      const Location place{in_file(source_->name).source, line_, column_ + static_cast<uint32_t>(size)};
      return error(place, "it is not assembly text: it has the byte {:#04x}", byte);
    }
    if (rest_.substr(size).starts_with("\u00A0")) {
      return error({source_, line_, column_ + static_cast<uint32_t>(size)}, "assembly has no use for a no-break space");
    }
  }
  const Token token = token_from_here(rest_.starts_with('=') ? 1 : size);
  rest_.remove_prefix(token.text.size());
  column_ += static_cast<uint32_t>(token.text.size());
  return token;
}

std::string string_token(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (byte == '"' || byte == '\\') text += '\\';
    text += byte;
  }
  return text + '"';
}

}  // namespace lanewise::spirv
