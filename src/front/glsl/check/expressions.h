// Each of these checks one kind of expression and makes it, or reports why not and gives Context::invalid().
#pragma once

#include "front/glsl/check/context.h"

namespace lanewise::glsl {

using Arguments = std::vector<Expr*>;

// names.cpp
Expr* make_number(Context& context, const Token& token);
Expr* make_name(Context& context, const Token& name);
Expr* refer_to(Context& context, Variable& variable, Place place);
// In no scope.
Variable& add_constant(Context& context, std::string_view name, Expr* value);
// Null if there is none that can be used here; `complains` reports why, if there is one elsewhere.
Variable* built_in_variable(Context& context, const Token& name, bool complains);
// Null unless some of it can be specialised.
Variable* specialized_workgroup_size(Context& context);

// parts.cpp
Expr* make_index(Context& context, Expr* whole, Expr* index, Place place);
Expr* make_member(Context& context, Expr* whole, uint32_t member, Place place);
Expr* make_field(Context& context, Expr* whole, const Token& name);
Expr* make_length(Context& context, Expr* whole, Place place);

// operators.cpp
Expr* make_unary(Context& context, const Token& op, Expr* operand);
Expr* make_step(Context& context, const Token& op, Expr* target, bool is_prefix);
Expr* make_binary(Context& context, const Token& op, Expr* left, Expr* right);
Expr* make_assignment(Context& context, const Token& op, Expr* target, Expr* value);
// The first value of a variable, which may be a constant one.
Expr* make_initialization(Context& context, Variable& variable, Expr* value);
Expr* make_choice(Context& context, Place place, Expr* condition, Expr* if_true, Expr* if_false);
Expr* make_sequence(Context& context, Place place, Expr* first, Expr* second);

// constructors.cpp
Expr* make_constructor(Context& context, Place place, const Type* type, Arguments arguments);
Expr* make_nonuniform(Context& context, Place place, const Arguments& arguments);
// Also takes a list in braces, and a type that leaves lengths to the value.
Expr* as_initializer(Context& context, Expr* value, const Type* type);

// calls.cpp
Expr* make_call(Context& context, const Token& name, Arguments arguments);
// built_in_calls.cpp: the rules that a signature cannot state.
void check_built_in_call(Context& context, const Expr& call);

}  // namespace lanewise::glsl
