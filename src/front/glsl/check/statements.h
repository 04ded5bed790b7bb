// The rules of jumps, switches and attributes.
#pragma once

#include "front/glsl/check/context.h"

namespace lanewise::glsl {

// As in [[unroll]] or [[dependency_length(4)]].
struct Attribute {
  Token name;
  std::vector<Expr*> arguments;
};

// `value` may be null.
Stmt* make_return(Context& context, Place place, Expr* value);
// Of a switch that has its selector, its labels and its statements.
void check_switch(Context& context, Stmt& stmt);
// An attribute that is unknown, or for another kind of statement, has no effect.
void apply_attributes(Context& context, Stmt& stmt, const std::vector<Attribute>& attributes);
void apply_attributes(Context& context, const Function& function, const std::vector<Attribute>& attributes);

}  // namespace lanewise::glsl
