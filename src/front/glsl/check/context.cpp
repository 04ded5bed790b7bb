#include "front/glsl/check/context.h"

#include "base/limits.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {

Expr* Context::make(ExprKind kind, Place place, const Type* type, std::vector<Expr*> operands) {
  Expr& expr =
      unit.exprs.emplace_back(Expr{.kind = kind, .place = place, .type = type, .operands = std::move(operands)});
  for (const Expr* operand : expr.operands) put_above(expr, *operand);
  return &expr;
}

void Context::put_above(Expr& expr, const Expr& source) {
  expr.depth = std::max(expr.depth, source.depth + 1);
  if (expr.depth > limits::expression_depth) {
    report.give_up(expr.place, "the expression is deeper than the limit of {}", limits::expression_depth);
  }
}

Expr* Context::constant(Place place, const Type* type, std::vector<uint64_t> scalars) {
  Expr* expr = make(ExprKind::constant, place, type);
  expr->constness = Constness::known;
  expr->value = unit.values.emplace_back(std::move(scalars));
  return expr;
}

Stmt* Context::statement(StmtKind kind, Place place, Expr* expr) {
  return &unit.stmts.emplace_back(Stmt{kind, place, expr});
}

void Context::require(Place place, const Gate& gate, std::string_view what) {
  if (language.allows(gate)) return;
  report.error(place, "{} {}", what, language.remedy_for(gate));
  if (gate.extensions[0] != Extension::none) language.set(gate.extensions[0], true);
}

void Context::require_arithmetic(Place place, const Type& type) {
  for (const Scalar scalar : {Scalar::i8, Scalar::u8, Scalar::i16, Scalar::u16, Scalar::f16}) {
    if (!type.has(holds(scalar)) || language.allows(arithmetic_gate(scalar))) continue;
    require(place, arithmetic_gate(scalar),
            fmt::format("doing more with {} than storing and converting it", quoted(numeric_type(scalar))));
  }
}

bool Context::require_stage(Place place, Stages stages, std::string_view what) {
  if ((stages & language.stage) == 0) report.error(place, "{} is not for a {} shader", what, name_of(language.stage));
  return (stages & language.stage) != 0;
}

void Context::add_global(Variable& variable) {
  Qualifiers& qualifiers = variable.qualifiers;
  if (qualifiers.storage == Storage::out && !qualifiers.get(LayoutId::xfb_buffer)) {
    qualifiers.set(LayoutId::xfb_buffer, defaults[Storage::out].get(LayoutId::xfb_buffer).value_or(0));
  }
  unit.globals.push_back(&variable);
}

bool Context::declare(const Token& name, Symbol symbol) {
  if (const Symbol* earlier = scopes.find_innermost(name.text)) {
    report.error(name.place, "'{}' is declared again", name.text).note(earlier->place, "the first declaration is here");
    return false;
  }
  symbol.place = name.place;
  scopes.add(name.text, std::move(symbol));
  return true;
}

std::string quoted(const Type* type) { return fmt::format("'{}'", name_of(*type)); }

}  // namespace lanewise::glsl
