// Each of these checks one kind of declaration, and adds it to the scope.
#pragma once

#include "front/glsl/check/layouts.h"

namespace lanewise::glsl {

// What is written of one variable, parameter or member.
struct Declarator {
  Token name;  // the end, for a parameter with none
  const Type* type = nullptr;
  Qualifiers qualifiers;

  Variable variable() const { return {name.text, name.place, type, qualifiers}; }
};

// types.cpp. The lengths are outermost first, and null where one is left out.
const Type* array_type(Context& context, Place place, const Type* element, std::span<Expr* const> lengths);
const Type* declare_struct(Context& context, const Token& name, const std::vector<Declarator>& members);
// The checks that structs and blocks share.
Structure& make_structure(Context& context, const Token& name, const std::vector<Declarator>& members);
void declare_precision(Context& context, Place place, Precision precision, const Type* type);
// Checks the precision, and fills in the default one.
void settle_precision(Context& context, Variable& variable);
// Reports each flag that is not among `allowed`.
void check_flags(Context& context, const Qualifiers& qualifiers, Flags allowed, std::string_view what);
// False, after an error, if the name starts with gl_ or the type is void.
bool check_declarator(Context& context, const Declarator& declarator);
void check_lengths(Context& context, const Variable& variable, bool may_omit_first);

// variables.cpp. Gives what a local one does where it stands, or null.
Stmt* declare_variable(Context& context, const Declarator& declarator, Expr* initializer);
// As in `invariant x;`.
void requalify(Context& context, const Qualifiers& qualifiers, const Token& name);
// As in `layout(std430) buffer;`.
void declare_defaults(Context& context, const Qualifiers& qualifiers);

// stage_variables.cpp
void check_stage_variable(Context& context, const Variable& variable, Storage storage);
// Checks a variable that is `pervertexEXT`, and gives it the length 3 if it has none.
void settle_vertex_count(Context& context, Variable& variable);
void redeclare_built_in(Context& context, const Declarator& declarator);
void redeclare_per_vertex(Context& context, const Qualifiers& qualifiers, const std::vector<Declarator>& members,
                          const Token& instance);

// blocks.cpp
struct BlockDeclaration {
  Qualifiers qualifiers;
  Token name;
  std::vector<Declarator> members;
  Token instance;  // the end, if there is none
  std::vector<Expr*> lengths;
};
void declare_block(Context& context, const BlockDeclaration& block);
void check_offsets(Context& context, const Structure& structure);
// Before its members, which may name it. Nothing happens if it is declared so already.
void declare_reference(Context& context, const Qualifiers& qualifiers, const Token& name);

// functions.cpp. The name and the qualifiers are the function's, and the type is that of its result.
Function* declare_function(Context& context, const Declarator& head, const std::vector<Declarator>& parameters,
                           bool has_body);
// In a new scope.
void begin_body(Context& context, Function& function);
void end_body(Context& context, Function& function, Stmt* body);

}  // namespace lanewise::glsl
