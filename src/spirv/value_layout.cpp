#include "spirv/value_layout.h"

#include <algorithm>

#include <fmt/core.h>

#include "spirv/type_name.h"

namespace lanewise::spirv {
namespace {

void append_value(std::string& text, const ValueLayout& layout, const std::byte* bytes, uint64_t& scalars_left,
                  ScalarFormat format) {
  if (layout.parts.empty()) {
    text += layout.scalar ? format(*layout.scalar, bytes) : layout.type;
    scalars_left -= scalars_left != 0;
    return;
  }
  const std::string_view brackets = layout.is_struct() ? "{}" : layout.is_array() ? "[]" : "()";
  text += brackets[0];
  for (uint32_t index = 0; index < layout.part_count(); ++index) {
    if (index != 0) text += ", ";
    if (scalars_left == 0 && !layout.is_vector()) {
      text += "...";
      break;
    }
    if (layout.is_struct()) text += layout.part(index).name + " = ";
    append_value(text, layout.part(index), bytes + layout.offset_of(index), scalars_left, format);
  }
  text += brackets[1];
}

// The part that the byte lies in, or follows as padding.
uint64_t part_at(const ValueLayout& layout, uint64_t offset) {
  if (!layout.is_struct()) {
    // The columns of a row-major matrix start one scalar apart, and their components a whole row.
    const bool is_row_major = !layout.is_array() && layout.parts[0].stride > layout.stride;
    return (is_row_major ? offset % layout.parts[0].stride : offset) / std::max<uint64_t>(layout.stride, 1);
  }
  const auto closeness = [&](const ValueLayout& member) { return member.offset <= offset ? member.offset + 1 : 0; };
  return std::ranges::max_element(layout.parts, {}, closeness) - layout.parts.begin();
}

}  // namespace

ValueLayout ValueLayout::of(const Module& module, const Layout& layout) {
  ValueLayout made = {.type = type_name(module, layout), .scalar = layout.scalar()};
  if (module.at(layout.type()).opcode() == spv::Op::OpTypeStruct) {
    for (uint32_t index = 0; index < layout.part_count(); ++index) {
      ValueLayout& member = made.parts.emplace_back(of(module, layout.part(index)));
      member.name = module.member_name(layout.type(), index);
      if (member.name.empty()) member.name = fmt::format("_{}", index);
      member.offset = layout.offset_of(index);
    }
  } else if (layout.part_count() != 0 || layout.is_runtime_array()) {
    made.count = layout.part_count();
    made.stride = layout.stride();
    made.parts = {of(module, layout.part(0))};
  }
  return made;
}

uint64_t ValueLayout::size() const {
  if (scalar) return scalar->bits / 8;
  if (!is_struct()) return count == 0 ? 0 : offset_of(count - 1) + parts[0].size();
  uint64_t end = 0;
  for (const ValueLayout& member : parts) end = std::max(end, member.offset + member.size());
  return end;
}

ValueLayout ValueLayout::fitted_to(uint64_t bytes) const {
  ValueLayout fitted = *this;
  if (!ends_in_runtime_array()) return fitted;
  if (is_struct()) {
    fitted.parts.back() = parts.back().fitted_to(bytes - std::min(bytes, parts.back().offset));
  } else if (const uint64_t last = parts[0].size(); bytes >= last) {
    fitted.count = (bytes - last) / std::max<uint64_t>(stride, 1) + 1;
    fitted.type.insert(type.find("[]") + 1, std::to_string(fitted.count));
  }
  return fitted;
}

std::string value_text(const ValueLayout& layout, const std::byte* bytes, uint64_t most_scalars, ScalarFormat format) {
  std::string text;
  append_value(text, layout, bytes, most_scalars, format);
  return text;
}

std::string path_to(const ValueLayout& layout, uint64_t offset, uint64_t size) {
  if (layout.parts.empty()) return "";
  const uint64_t index = part_at(layout, offset);
  if (!layout.is_struct() && layout.count != 0 && index >= layout.count) return "";
  const ValueLayout& part = layout.part(index);
  const uint64_t inside = offset - layout.offset_of(index);
  if (offset < layout.offset_of(index) || (inside + size > part.size() && !part.ends_in_runtime_array())) return "";
  const std::string step = layout.is_struct()                ? "." + part.name
                           : layout.is_vector() && index < 4 ? std::string{'.', "xyzw"[index]}
                                                             : fmt::format("[{}]", index);
  return step + path_to(part, inside, size);
}

}  // namespace lanewise::spirv
