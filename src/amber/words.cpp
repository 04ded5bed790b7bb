#include "amber/words.h"

#include <algorithm>

#include <fmt/format.h>

#include "amber/number.h"

namespace lanewise::amber {
namespace {

bool is_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v'; }
bool ends_words_of_line(char letter) { return letter == '\n' || letter == '#'; }

std::string_view without_leading_space(std::string_view text) {
  return text.substr(std::ranges::find_if_not(text, is_space) - text.begin());
}

bool line_has_no_word(std::string_view text) {
  text = without_leading_space(text);
  return text.empty() || ends_words_of_line(text.front());
}

bool continues_line(std::string_view text) { return text.starts_with('\\') && line_has_no_word(text.substr(1)); }

size_t length_of_quotation(std::string_view text) {
  size_t length = 1;
  for (bool escaped = false; length < text.size() && text[length] != '\n'; ++length) {
    if (text[length] == '"' && !escaped) return length + 1;
    escaped = text[length] == '\\' && !escaped;
  }
  return length;
}

size_t length_of_word(std::string_view text) {
  if (text.starts_with('"')) return length_of_quotation(text);
  if (text.starts_with('%')) return 1;
  // A percent sign is a word of its own after a number, and a letter like any other in a name.
  const bool is_numeric = !text.empty() && (text.front() == '.' || (text.front() >= '0' && text.front() <= '9'));
  size_t length = 0;
  for (; length < text.size(); ++length) {
    const char letter = text[length];
    if (is_space(letter) || ends_words_of_line(letter) || (letter == '%' && is_numeric)) break;
    if (continues_line(text.substr(length))) break;
  }
  return length;
}

// Short, and with escapes for what would not show, such as a no-break space.
std::string for_display(std::string_view word) {
  constexpr size_t longest = 60;
  const std::string quoted = fmt::format("{:?}", word.substr(0, longest));
  return quoted.substr(1, quoted.size() - 2) + (word.size() > longest ? "..." : "");
}

}  // namespace

Words::Words(std::shared_ptr<const Source> source, const TextBlock& block)
    : source_(std::move(source)), text_(block.text), line_(block.first_line) {
  scan_word();
}

std::string_view Words::rest_of_line() const {
  const std::string_view rest = text_.substr(position_);
  return rest.substr(0, rest.find('\n'));
}

void Words::start_next_line() {
  position_ += rest_of_line().size();
  if (position_ == text_.size()) return;
  line_start_ = ++position_;
  ++line_;
}

void Words::scan_word() {
  std::string_view rest = without_leading_space(text_.substr(position_));
  while (continues_line(rest)) {
    start_next_line();
    rest = without_leading_space(text_.substr(position_));
  }
  const size_t start = text_.size() - rest.size();
  word_ = rest.substr(0, length_of_word(rest));
  column_ = start - line_start_ + 1;
  position_ = start + word_.size();
}

std::string_view Words::take() {
  const std::string_view word = word_;
  scan_word();
  return word;
}

Error Words::expected(std::string_view what) const {
  if (at_end_of_line()) return error(location(), "expected {}, but the line ends", what);
  return error(location(), "expected {}, but found '{}'", what, for_display(word_));
}

Error Words::expected_one_of(std::span<const std::string_view> choices) const {
  std::string list(choices.front());
  for (size_t index = 1; index < choices.size(); ++index) {
    list += fmt::format("{}{}", index + 1 < choices.size() ? ", " : " or ", choices[index]);
  }
  return expected(list);
}

bool Words::find_word() {
  while (at_end_of_line() && position_ < text_.size()) {
    start_next_line();
    scan_word();
  }
  return !at_end_of_line();
}

Result<bool> Words::find_word_in_block(const Location& opening) {
  if (!find_word()) return error(opening, "this block has no END");
  return !accept("END");
}

Result<> Words::end_line() const { return at_end_of_line() ? Result<>() : expected("the end of the line"); }

Result<TextBlock> Words::take_text_block(const Location& opening, bool has_own_end) {
  LW_TRY(end_line());
  start_next_line();
  const size_t start = position_;
  const uint32_t first_line = line_;
  for (; position_ < text_.size(); start_next_line()) {
    const std::string_view line = has_own_end ? rest_of_line() : without_leading_space(rest_of_line());
    if (!line.starts_with("END") || !line_has_no_word(line.substr(3))) continue;

    const TextBlock block = {text_.substr(start, position_ - start), first_line, line_ - first_line};
    scan_word();
    take();
    return block;
  }
  return error(opening, "this block has no END on a line of its own");
}

bool Words::accept(std::string_view keyword) {
  if (word_ != keyword) return false;
  take();
  return true;
}

Result<> Words::require(std::string_view keyword) { return accept(keyword) ? Result<>() : expected(keyword); }

bool Words::next_is_one_of(std::initializer_list<std::string_view> keywords) const {
  return std::ranges::find(keywords, word_) != keywords.end();
}

Result<std::string> Words::take_name(std::string_view what) {
  if (at_end_of_line()) return expected(what);
  if (!word_.starts_with('"')) return std::string(take());

  std::string name;
  for (size_t at = 1; at < word_.size(); ++at) {
    if (word_[at] == '"') {
      take();
      return name;
    }
    if (word_[at] == '\\' && at + 1 < word_.size()) ++at;
    name += word_[at];
  }
  return error(location(), "this quotation is never closed");
}

Result<bool> Words::take_on_or_off() { return take_one_of<bool>({{"on", true}, {"off", false}}); }

Result<Number> Words::take_number() {
  std::optional<Number> number = number_spelled(word_);
  if (!number) return expected("a number");
  number->line = line_;
  number->column = column_;
  take();
  return *number;
}

Result<uint32_t> Words::take_count(std::string_view what, uint32_t least, uint32_t most) {
  const std::optional<Number> number = number_spelled(word_);
  if (!number) return expected(what);
  if (number->kind != Number::Kind::natural || number->bits < least || number->bits > most) {
    return error(location(), "{} must be a whole number from {} to {}", what, least, most);
  }
  take();
  return static_cast<uint32_t>(number->bits);
}

Result<std::optional<uint32_t>> Words::accept_count_after(std::string_view keyword, uint32_t least) {
  if (!accept(keyword)) return std::nullopt;
  return LW_TRY(take_count(fmt::format("the value of {}", keyword), least));
}

}  // namespace lanewise::amber
