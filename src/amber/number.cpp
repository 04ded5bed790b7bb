#include "amber/number.h"

#include <bit>

#include "base/error.h"
#include "base/text.h"

namespace lanewise::amber {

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
  if (const auto natural = whole_text_as<uint64_t>(text.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10)) {
    return Number{.bits = *natural};
  }
  if (const auto integer = whole_text_as<int64_t>(text, 10)) {
    const Number::Kind kind = *integer < 0 ? Number::Kind::negative_integer : Number::Kind::natural;
    return Number{.bits = static_cast<uint64_t>(*integer), .kind = kind};
  }
  if (const auto real = whole_text_as<double>(text)) {
    return Number{.bits = std::bit_cast<uint64_t>(*real), .kind = Number::Kind::real};
  }
  return std::nullopt;
}

}  // namespace lanewise::amber
