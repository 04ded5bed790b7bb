#include "amber/number.h"

#include <bit>
#include <charconv>

#include "base/error.h"

namespace lanewise::amber {
namespace {

template <typename T, typename... Base>
std::optional<T> read_whole_text(std::string_view text, Base... base) {
  T value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, status] = std::from_chars(text.data(), last, value, base...);
  return status == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

}  // namespace

double Number::as_double() const {
  switch (kind) {
    case Kind::natural: return static_cast<double>(bits);
    case Kind::negative_integer: return static_cast<double>(static_cast<int64_t>(bits));
    case Kind::real: return std::bit_cast<double>(bits);
  }
  LW_UNREACHABLE();
}

std::optional<Number> number_spelled(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);

  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (const auto natural = read_whole_text<uint64_t>(text.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10)) {
    return Number{.bits = *natural};
  }
  if (const auto integer = read_whole_text<int64_t>(text, 10)) {
    const Number::Kind kind = *integer < 0 ? Number::Kind::negative_integer : Number::Kind::natural;
    return Number{.bits = static_cast<uint64_t>(*integer), .kind = kind};
  }
  if (const auto real = read_whole_text<double>(text)) {
    return Number{.bits = std::bit_cast<uint64_t>(*real), .kind = Number::Kind::real};
  }
  return std::nullopt;
}

}  // namespace lanewise::amber
