// Numbers, and the names of variables.
#include <algorithm>

#include "front/glsl/builtins/functions.h"
#include "front/glsl/builtins/variables.h"
#include "front/glsl/check/conversions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/fold/fold.h"
#include "front/glsl/fold/scalars.h"
#include "front/glsl/preprocess/literals.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {
namespace {

const BuiltInVariable* table_row(const Context& context, std::string_view name) {
  const BuiltInVariable* found = nullptr;
  for (const BuiltInVariable& row : built_in_variables()) {
    if (!row.which && (context.language.is_es || context.language.version >= 420)) continue;
    if (row.name == name && (found == nullptr || (row.stages & context.language.stage) != 0)) found = &row;
  }
  return found;
}

Expr* workgroup_size(Context& context, Place place) {
  if (!context.require_stage(place, in_compute, "'gl_WorkGroupSize'")) return context.invalid(place);
  const auto is_given = [](const auto& numbers) {
    return std::ranges::any_of(numbers, &std::optional<uint32_t>::has_value);
  };
  if (!is_given(context.workgroup_size) && !is_given(context.workgroup_size_ids)) {
    return context.fail(place, "'gl_WorkGroupSize' must come after the declaration of the local size");
  }
  if (Variable* specialized = specialized_workgroup_size(context)) return refer_to(context, *specialized, place);
  const std::array<uint32_t, 3>& size = context.unit.workgroup_size;
  return context.constant(place, numeric_type(Scalar::u32, 3), {size[0], size[1], size[2]});
}

Expr* make_built_in(Context& context, const Token& name) {
  if (name.is("gl_WorkGroupSize")) return workgroup_size(context, name.place);
  const std::span<const BuiltInConstant> constants = built_in_constants();
  if (const auto row = std::ranges::find(constants, name.text, &BuiltInConstant::name); row != constants.end()) {
    context.require(name.place, row->gate, quoted(name));
    const uint32_t count = row->value[1] != 0 ? 3 : 1;
    return context.constant(name.place, numeric_type(Scalar::i32, count),
                            {row->value.begin(), row->value.begin() + count});
  }
  const BuiltInVariable* row = table_row(context, name.text);
  if (row == nullptr) return nullptr;
  Variable* variable = built_in_variable(context, name, true);
  if (variable == nullptr) return context.invalid(name.place);
  if (row->which && context.left_out_built_ins.contains(*row->which)) {
    return context.fail(name.place, "{} is left out of the redeclaration of gl_PerVertex", quoted(name));
  }
  Expr* value = refer_to(context, *variable, name.place);
  if (row->seen_as.empty()) return value;
  if (value->type->is_scalar()) return cast(context, value, Scalar::i32);
  const auto half = [&](std::string_view letter) {
    return cast(context, make_field(context, value, {letter, name.place}), Scalar::u64);
  };
  Expr* high = make_binary(context, {"<<", name.place}, half("y"),
                           context.constant(name.place, numeric_type(Scalar::u32), {32}));
  return make_binary(context, {"|", name.place}, half("x"), high);
}

Expr* report_unknown(Context& context, const Token& name) {
  constexpr std::pair<std::string_view, std::string_view> of_opengl[] = {{"gl_VertexID", "use 'gl_VertexIndex'"},
                                                                         {"gl_InstanceID", "use 'gl_InstanceIndex'"},
                                                                         {"gl_FragColor", "declare an 'out' variable"},
                                                                         {"gl_FragData", "declare 'out' variables"}};
  const auto* old = std::ranges::find(of_opengl, name.text, &std::pair<std::string_view, std::string_view>::first);
  if (old != std::end(of_opengl)) return context.fail(name.place, "this GLSL has no {}; {}", quoted(name), old->second);

  Suggestion meant(name.text);
  context.scopes.suggest(meant, [](const Symbol& symbol) {
    return symbol.variable != nullptr && !symbol.variable->type->is(Kind::error);
  });
  for (const BuiltInVariable& row : built_in_variables()) meant.consider(row.name);
  for (const BuiltInConstant& row : built_in_constants()) meant.consider(row.name);
  for (const char* other : {"gl_WorkGroupSize", "true", "false"}) meant.consider(other);
  context.report.error(name.place, "{} is not declared{}", quoted(name), meant.text());
  // Once is enough for each scope.
  Variable& stand_in = context.unit.variables.emplace_back(Variable{name.text, name.place, simple_type(Kind::error)});
  context.scopes.add(name.text, {name.place, &stand_in});
  return context.invalid(name.place);
}

}  // namespace

Expr* make_number(Context& context, const Token& token) {
  const Result<Number> number = read_number(token.text);
  if (!number) return context.fail(token.place, "{}", number.error().diagnostics[0].message);
  const Scalar real = number->bits == 16 ? Scalar::f16 : number->bits == 32 ? Scalar::f32 : Scalar::f64;
  const Scalar scalar = number->is_real ? real : integer_of(number->bits, !number->is_unsigned);
  if (number->bits != 32) {
    context.require(token.place,
                    number->bits == 16 ? arithmetic_gate(scalar)
                    : number->is_real  ? gates::doubles
                                       : gates::int64,
                    quoted(token));
  }
  Expr* literal =
      context.constant(token.place, numeric_type(scalar),
                       {number->is_real ? from_real(scalar, number->real) : from_integer(scalar, number->whole)});
  if (scalar == Scalar::f32) literal->as_written = number->real;
  return literal;
}

Expr* refer_to(Context& context, Variable& variable, Place place) {
  const bool is_constant = variable.qualifiers.has(flag::constant) && variable.initializer != nullptr;
  const Constness constness = is_constant ? variable.initializer->constness : Constness::none;
  const bool is_specialized =
      constness == Constness::known && variable.qualifiers.get(LayoutId::constant_id).has_value();
  const bool is_known = constness == Constness::known && !is_specialized;
  Expr* expr = context.make(is_known ? ExprKind::constant : ExprKind::variable, place, variable.type);
  expr->constness = is_specialized ? Constness::specialized : constness;
  if (is_constant) expr->value = variable.initializer->value;
  if (expr->constness == Constness::specialized) context.put_above(*expr, *variable.initializer);
  expr->variable = &variable;
  expr->storage = variable.is_global ? variable.qualifiers.storage : Storage::none;
  expr->flags = variable.qualifiers.flags;
  variable.is_used = true;
  return expr;
}

Variable& add_constant(Context& context, std::string_view name, Expr* value) {
  return context.unit.variables.emplace_back(
      Variable{name, value->place, value->type, {.flags = flag::constant}, value, std::nullopt, true});
}

Variable* built_in_variable(Context& context, const Token& name, bool complains) {
  const BuiltInVariable* row = table_row(context, name.text);
  if (row == nullptr) return nullptr;
  if (complains) {
    if (!context.require_stage(name.place, row->stages, quoted(name))) return nullptr;
    context.require(name.place, row->gate, quoted(name));
  } else if ((row->stages & context.language.stage) == 0 || !context.language.allows(row->gate)) {
    return nullptr;
  }
  Variable*& variable = context.built_ins[{row->which, row->storage, row->which ? "" : row->name}];
  if (variable != nullptr) return variable;
  const size_t bracket = row->type.find('[');
  const Type* type = built_in_type_named(row->type.substr(0, bracket), context.unit.types).type;
  if (row->type.ends_with("[]")) {
    type = context.unit.types.unsized_array(type);
  } else if (row->type.ends_with("]")) {
    type = context.unit.types.array(type, std::stoi(std::string(row->type.substr(bracket + 1))));
  }
  variable = &context.unit.variables.emplace_back(
      Variable{row->name, {}, type, {.storage = row->storage}, nullptr, row->which, true});
  if (!row->which) context.add_global(*variable);
  return variable;
}

Variable* specialized_workgroup_size(Context& context) {
  Variable*& whole = context.unit.specialized_workgroup_size;
  if (whole != nullptr || std::ranges::none_of(context.workgroup_size_ids, &std::optional<uint32_t>::has_value))
    return whole;
  Arguments sizes;
  for (size_t axis = 0; axis < 3; ++axis) {
    sizes.push_back(context.constant({}, numeric_type(Scalar::u32), {context.unit.workgroup_size[axis]}));
    if (!context.workgroup_size_ids[axis]) continue;
    Variable& size = add_constant(context, "", sizes.back());
    size.qualifiers.set(LayoutId::constant_id, *context.workgroup_size_ids[axis]);
    sizes.back() = refer_to(context, size, {});
  }
  whole =
      &add_constant(context, "gl_WorkGroupSize", make_constructor(context, {}, numeric_type(Scalar::u32, 3), sizes));
  context.unit.globals.push_back(whole);
  return whole;
}

Expr* make_name(Context& context, const Token& name) {
  const Symbol* symbol = context.scopes.find(name.text);
  if (symbol == nullptr) {
    if (Expr* built_in = name.text.starts_with("gl_") ? make_built_in(context, name) : nullptr) return built_in;
    const bool is_function = std::ranges::count(built_in_functions(), name.text, &BuiltIn::name) > 0;
    return is_function ? context.fail(name.place, "{} is a function, so it needs arguments in brackets", quoted(name))
                       : report_unknown(context, name);
  }
  if (symbol->variable == nullptr) {
    const std::string_view what = symbol->type != nullptr     ? "a type"
                                  : symbol->functions.empty() ? "a block"
                                                              : "a function";
    context.report.error(name.place, "{} names {}, not a variable", quoted(name), what)
        .note(symbol->place, "it is declared here");
    return context.invalid(name.place);
  }
  Expr* whole = refer_to(context, *symbol->variable, name.place);
  return symbol->member ? make_member(context, whole, *symbol->member, name.place) : whole;
}

}  // namespace lanewise::glsl
