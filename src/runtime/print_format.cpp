#include "runtime/print_format.h"

#include <bit>
#include <optional>

#include <fmt/printf.h>

#include "base/half.h"
#include "spirv/bits.h"

namespace lanewise {
namespace {

constexpr std::string_view real_conversions = "aAeEfFgG";
// A width or a precision with more digits is malformed, which bounds the length of a message.
constexpr size_t most_digits = 3;

struct Specifier {
  std::string_view options;  // the percent sign, flags, width and precision
  char conversion = 0;
  size_t length = 0;
};

// `text` starts with a percent sign.
std::optional<Specifier> parse_specifier(std::string_view text) {
  size_t at = 1;
  const auto skip = [&](std::string_view characters, size_t most) {
    const size_t start = at;
    while (at < text.size() && at - start < most && characters.find(text[at]) != std::string_view::npos) ++at;
    return at > start;
  };
  skip("-+ #0", text.size());
  skip("0123456789", most_digits);
  if (skip(".", 1)) skip("0123456789", most_digits);
  const std::string_view options = text.substr(0, at);

  if (skip("v", 1) && !skip("234", 1)) return std::nullopt;
  const bool has_length = skip("lh", 2);
  if (!skip("diouxXp", 1) && !skip(real_conversions, 1)) return std::nullopt;
  const char conversion = text[at - 1];
  if (conversion == 'u' && !has_length) skip("l", 1);
  return Specifier{options, conversion, at};
}

double real_value(uint64_t bits, spirv::ScalarType type) {
  if (type == spirv::ScalarType{spirv::ScalarKind::floating_point, 16}) return float_from_half(bits);
  return type.bits == 64 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

// Where the conversion and the type disagree, the bits are shown as the conversion says, as on a GPU.
std::string format_component(const Specifier& specifier, spirv::ScalarType type, uint64_t bits) {
  const char conversion = specifier.conversion;
  const std::string options(specifier.options);
  if (real_conversions.find(conversion) != std::string_view::npos) {
    return fmt::sprintf(options + conversion, real_value(bits, type));
  }
  if (conversion == 'p') return fmt::format("{:#x}", bits);

  // As in C, what is narrower than an int becomes one first.
  if (type.bits < 32 && type.kind == spirv::ScalarKind::signed_integer) {
    bits = static_cast<uint32_t>(spirv::sign_extend(bits, type.bits));
  }
  if (conversion != 'd' && conversion != 'i') return fmt::sprintf(options + "ll" + conversion, bits);
  return fmt::sprintf(options + "lld", spirv::sign_extend(bits, type.bits == 64 ? 64 : 32));
}

}  // namespace

std::string format_print(std::string_view format, std::span<const PrintValue> values) {
  std::string text;
  while (!format.empty()) {
    const std::optional<Specifier> specifier =
        format.front() == '%' && !values.empty() ? parse_specifier(format) : std::nullopt;
    if (!specifier) {
      text += format.front();
      format.remove_prefix(format.starts_with("%%") ? 2 : 1);
      continue;
    }
    const PrintValue& value = values.front();
    for (size_t index = 0; index < value.components.size(); ++index) {
      text += (index > 0 ? ", " : "") + format_component(*specifier, value.type, value.components[index]);
    }
    values = values.subspan(1);
    format.remove_prefix(specifier->length);
  }
  return text;
}

}  // namespace lanewise
