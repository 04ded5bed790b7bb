// The built-in variables and constants.
#pragma once

#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

struct BuiltInVariable {
  std::string_view name;
  std::string_view type;  // with "[]" or "[N]" for an array
  Storage storage = Storage::in;
  std::optional<spv::BuiltIn> which;  // none for the outputs that desktop GLSL had before version 420
  Stages stages = in_any_stage;
  Gate gate;
  std::string_view seen_as;  // the type that this name gives it, if that is another
};

struct BuiltInConstant {
  std::string_view name;
  std::array<int32_t, 3> value = {};  // an ivec3 if it has a second
  Gate gate;
};

std::span<const BuiltInVariable> built_in_variables();
std::span<const BuiltInConstant> built_in_constants();
// Of one that is a scalar.
int32_t built_in_limit(std::string_view name);

}  // namespace lanewise::glsl
