// The names of the built-in types. They are spelled from parts, so there is no table of them to build.
#pragma once

#include "front/glsl/text/language.h"
#include "front/glsl/tree/type.h"

namespace lanewise::glsl {

struct NamedType {
  const Type* type = nullptr;  // null if the name is not that of a built-in type
  Gate gate;                   // until it is open, the name is free for other uses
};

NamedType built_in_type_named(std::string_view name, Types& types);
// Of a number or an opaque type.
std::string built_in_name_of(const Type& type);

// What it takes to do more with such numbers than load, store and convert them.
Gate arithmetic_gate(Scalar scalar);

}  // namespace lanewise::glsl
