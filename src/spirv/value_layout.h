// A type as its author sees it, with its names and with where its scalars lie. It needs no module once it is made.
#pragma once

#include "spirv/scalar_text.h"

namespace lanewise::spirv {

struct ValueLayout {
  static ValueLayout of(const Module& module, const Layout& layout);

  bool is_array() const { return type.ends_with(']'); }
  bool is_vector() const { return count != 0 && !is_array() && parts[0].scalar; }
  bool is_struct() const { return count == 0 && !is_array() && !parts.empty(); }
  // A runtime array has none.
  uint32_t part_count() const { return is_struct() ? parts.size() : count; }
  const ValueLayout& part(uint32_t index) const { return parts[is_struct() ? index : 0]; }
  uint64_t offset_of(uint64_t index) const { return is_struct() ? parts[index].offset : index * stride; }
  bool ends_in_runtime_array() const {
    return is_struct() ? parts.back().ends_in_runtime_array() : is_array() && count == 0;
  }
  // Up to the end of the last scalar.
  uint64_t size() const;
  // The same, with as many elements in its runtime array as fit in so many bytes.
  ValueLayout fitted_to(uint64_t bytes) const;

  std::string type;     // as the source spells it
  std::string name;     // of a member
  uint64_t offset = 0;  // in what holds it

  std::optional<ScalarType> scalar;
  uint32_t count = 0;  // of components, columns or elements
  uint64_t stride = 0;
  std::vector<ValueLayout> parts;  // the one type of those, or else the members
};

using ScalarFormat = std::string (*)(ScalarType type, const std::byte* bytes);

// "{id = 3, at = (1, 0.5), seen = [true, false]}". Past `most_scalars`, the rest of each list is "...".
std::string value_text(const ValueLayout& layout, const std::byte* bytes, uint64_t most_scalars = UINT64_MAX,
                       ScalarFormat format = format_scalar);

// The way to the smallest part that holds all of those bytes, such as "[3].color.y".
std::string path_to(const ValueLayout& layout, uint64_t offset, uint64_t size);

}  // namespace lanewise::spirv
