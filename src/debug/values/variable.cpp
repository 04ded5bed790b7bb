#include "debug/values/variable.h"

#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "spirv/scalar_text.h"

namespace lanewise::debug {
namespace {

spirv::ValueLayout as_floats(spirv::ValueLayout layout) {
  if (layout.scalar) layout.scalar->kind = spirv::ScalarKind::floating_point;
  for (spirv::ValueLayout& part : layout.parts) part = as_floats(part);
  return layout;
}

std::string hexadecimal(spirv::ScalarType type, const std::byte* bytes) {
  return fmt::format("{:#x}", load_scalar(type, bytes));
}

std::string plain(spirv::ScalarType type, const std::byte* bytes) {
  return type.kind == spirv::ScalarKind::pointer ? hexadecimal(type, bytes) : format_scalar(type, bytes);
}

}  // namespace

Variable Variable::holding(std::string name, std::shared_ptr<const spirv::ValueLayout> layout,
                           std::vector<std::byte> bytes) {
  bytes.resize(std::max<uint64_t>(bytes.size(), layout->size()));
  const auto kept = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
  return {name, name, std::move(layout), kept->data(), kept};
}

Variable Variable::part(uint32_t index) const {
  Variable inner = *this;
  inner.layout = {layout, &layout->part(index)};
  const bool is_named = layout->is_struct() || (layout->is_vector() && index < 4);
  inner.name = layout->is_struct() ? inner.layout->name
               : is_named          ? std::string(1, "xyzw"[index])
                                   : fmt::format("[{}]", index);
  inner.path = path + (is_named && !path.empty() ? "." : "") + inner.name;
  inner.bytes += layout->offset_of(index);
  inner.offset += layout->offset_of(index);
  return inner;
}

std::string Variable::text(uint64_t most_scalars, bool in_hexadecimal) const {
  if (!summary.empty()) return summary;
  const std::string value = value_text(*layout, bytes, most_scalars, in_hexadecimal ? hexadecimal : plain);
  const bool holds_words = layout->size() == 4 * uint64_t{std::max(layout->count, 1U)};
  // Small integers make no sense as floats.
  bool may_be_floats = false;
  for (uint64_t at = 0; is_register && holds_words && at < layout->size(); at += 4)
    may_be_floats |=
        std::isnormal(std::bit_cast<float>(static_cast<uint32_t>(load_scalar(spirv::ScalarType(), bytes + at))));
  return may_be_floats ? fmt::format("{}, or as floats {}", value, value_text(as_floats(*layout), bytes)) : value;
}

}  // namespace lanewise::debug
