#include "front/tgsi/parse/scanner.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "spirv/lines.h"

namespace lanewise::tgsi {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower_case(char c) { return c >= 'a' && c <= 'z'; }
bool is_in_word(char c) { return is_digit(c) || is_lower_case(c) || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_in_literal(char c) { return is_in_word(c) || c == '.' || c == '+' || c == '-'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

template <typename Number, typename Bits>
std::optional<uint64_t> bits_as(std::string_view text) {
  // Mesa prints a float's raw bits so, although its own parser takes them for a number.
  if (text.starts_with("0x") || text.starts_with("0X")) return whole_text_as<Bits>(text.substr(2), 16);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::optional<Number> value = whole_text_as<Number>(text);
  if (!value) return std::nullopt;
  return std::bit_cast<Bits>(*value);
}

std::optional<uint64_t> literal_bits(std::string_view text, Scalar scalar) {
  switch (scalar) {
    case Scalar::f32: return bits_as<float, uint32_t>(text);
    case Scalar::i32: return bits_as<int32_t, uint32_t>(text);
    case Scalar::u32: return bits_as<uint32_t, uint32_t>(text);
    case Scalar::f64: return bits_as<double, uint64_t>(text);
    case Scalar::i64: return bits_as<int64_t, uint64_t>(text);
    case Scalar::u64: return bits_as<uint64_t, uint64_t>(text);
  }
  LW_UNREACHABLE();
}

}  // namespace

Scanner::Scanner(std::shared_ptr<const Source> source, spirv::LineRange lines)
    : source_(std::move(source)),
      text_(spirv::lines_of(source_->text, lines.first, lines.count)),
      line_(lines.first),
      place_{lines.first, 1} {
  scan();
}

void Scanner::scan() {
  // What is missing at the end of the text is reported just after the last token.
  place_.column += static_cast<uint32_t>(position_ - start_);
  for (; position_ < text_.size() && is_space(text_[position_]); ++position_) {
    if (text_[position_] != '\n') continue;
    ++line_;
    line_start_ = position_ + 1;
  }
  start_ = position_;
  token_.clear();
  if (position_ == text_.size()) return;

  place_ = {line_, static_cast<uint32_t>(position_ - line_start_ + 1)};
  while (position_ < text_.size() && is_in_word(text_[position_])) ++position_;
  position_ = std::max(position_, start_ + 1);
  for (const char c : text_.substr(start_, position_ - start_)) {
    token_ += is_lower_case(c) ? static_cast<char>(c - 'a' + 'A') : c;
  }
}

bool Scanner::is_at_number() const { return !token_.empty() && std::ranges::all_of(token_, is_digit); }

std::string Scanner::take() {
  std::string taken = token_;
  scan();
  return taken;
}

bool Scanner::accept(std::string_view token) {
  if (token_ != token) return false;
  scan();
  return true;
}

Result<> Scanner::require(std::string_view token) { return accept(token) ? Result<>() : expected(quoted_token(token)); }

Result<uint32_t> Scanner::take_number(std::string_view what, uint32_t most) {
  if (!is_at_number()) return expected(what);
  const std::optional<uint32_t> value = whole_text_as<uint32_t>(token_);
  if (!value || *value > most) {
    return error(locate(place_), "{} is past the limit of {} for {}", quoted_token(token_), most, what);
  }
  scan();
  return *value;
}

Result<uint64_t> Scanner::take_literal(Scalar scalar) {
  if (token_.empty() || !is_in_literal(token_.front())) return expected("a number");
  while (position_ < text_.size() && is_in_literal(text_[position_])) ++position_;
  const std::string_view text = text_.substr(start_, position_ - start_);
  const std::optional<uint64_t> bits = literal_bits(text, scalar);
  if (!bits) return error(locate(place_), "{} is not a value of this immediate's type", quoted_token(text));
  scan();
  return *bits;
}

NewError Scanner::expected(std::string_view what) const {
  const std::string found = token_.empty() ? "the end of the text" : quoted_token(text_.substr(start_, token_.size()));
  return error(locate(place_), "expected {}, not {}", what, found);
}

std::string quoted_token(std::string_view token) {
  constexpr size_t longest = 40;
  std::string text = "'";
  for (const char c : token.substr(0, longest)) {
    text += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
  }
  return text + (token.size() > longest ? "...'" : "'");
}

}  // namespace lanewise::tgsi
