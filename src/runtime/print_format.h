// The text of a debugPrintfEXT message.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <lanewise/spirv/layout.h>

namespace lanewise {

// A scalar or a vector.
struct PrintValue {
  spirv::ScalarType type;
  std::vector<uint64_t> components;  // their bits, zero-extended
};

// A specifier is C's, with "v2" to "v4" before the conversion for a vector, and "lu", "lx" or "ul" for 64 bits.
// The value's own type says how wide it is and how many components it has; these are joined by ", ".
// A specifier that is malformed, or has no value left, is printed as it stands.
std::string format_print(std::string_view format, std::span<const PrintValue> values);

}  // namespace lanewise
