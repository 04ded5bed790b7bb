#include "front/glsl/parse/parser.h"

namespace lanewise::glsl {

bool Parser::is_at_declaration() {
  if (is_at_qualifier()) return !peek().is("nonuniformEXT") || !peek(1).is("(");
  if (peek().is("precision") || peek().is("struct") || peek().is("spirv_type")) return true;
  if (!is_at_type()) return is_free_name(peek()) && peek(1).is_name() && !peek(1).starts_line;
  // A constructor has a bracket after its type's lengths.
  size_t ahead = 1;
  for (size_t open = 0; !peek(ahead).is_end() && (open > 0 || peek(ahead).is("[")); ++ahead) {
    if (peek(ahead).is(";")) break;
    open += peek(ahead).is("[") ? 1 : peek(ahead).is("]") ? -1 : 0;
  }
  return !peek(ahead).is("(");
}

void Parser::precision_statement() {
  const Qualifiers given = qualifiers();
  if (given.precision == Precision::none) refuse("'lowp', 'mediump' or 'highp'");
  const Place place = peek().place;
  declare_precision(context_, place, given.precision, type_specifier());
  expect(";");
}

Declarator Parser::declarator(const Qualifiers& qualifiers, const Type* type, bool needs_name) {
  const Token name = needs_name || peek().is_name() ? expect_name("a name") : Token{.place = peek().place};
  const std::vector<Expr*> own = lengths();
  // Each declarator of `float[] a, b;` learns a length of its own.
  if (type->is_unsized()) type = context_.unit.types.unsized_array(type->element);
  return {name, array_type(context_, name.place, type, own), qualifiers};
}

void Parser::declaration(std::vector<Stmt*>& into) {
  if (accept("precision")) return precision_statement();
  std::vector<Attribute> before = attributes();
  const bool is_execution_mode = peek().text.starts_with("spirv_execution_mode");
  const size_t start = position_;
  const Qualifiers given = qualifiers();
  if (position_ != start) {
    if (accept(";")) return is_execution_mode ? void() : declare_defaults(context_, given);
    if (is_free_name(peek()) && peek(1).is("{")) return block(given);
    const bool names_variable = !is_at_type() || given.get(LayoutId::buffer_reference).has_value();
    if (is_free_name(peek()) && names_variable && (peek(1).is(";") || peek(1).is(","))) {
      do {
        requalify(context_, given, expect_name("a name"));
      } while (accept(","));
      expect(";");
      return;
    }
  }
  const Type* type = type_specifier();
  if (accept(";")) return;
  if (peek(1).is("(")) return function({expect_name("a function's name"), type, given}, std::move(before));
  do {
    const Declarator one = declarator(given, type, true);
    Expr* value = nullptr;
    try {
      value = accept("=") ? initializer() : nullptr;
    } catch (const SyntaxError&) {
      declare_variable(context_, one, context_.invalid(one.name.place));
      throw;
    }
    if (Stmt* stmt = declare_variable(context_, one, value)) into.push_back(stmt);
  } while (accept(","));
  expect(";");
}

void Parser::block(const Qualifiers& qualifiers) {
  BlockDeclaration declared = {qualifiers, take()};
  if (qualifiers.get(LayoutId::buffer_reference)) declare_reference(context_, qualifiers, declared.name);
  declared.members = members();
  if (is_free_name(peek())) {
    declared.instance = take();
    declared.lengths = lengths();
  }
  declare_block(context_, declared);
  expect(";");
}

void Parser::function(const Declarator& head, std::vector<Attribute> before) {
  expect("(");
  std::vector<Declarator> parameters;
  if (peek().is("void") && peek(1).is(")")) take();
  while (!accept(")")) {
    if (!parameters.empty() && !accept(",")) refuse("',' or ')'");
    const Qualifiers given = qualifiers();
    const Type* type = type_specifier();
    parameters.push_back(declarator(given, type, false));
  }
  std::ranges::move(attributes(), std::back_inserter(before));
  const bool has_body = peek().is("{");
  Function& declared = *declare_function(context_, head, parameters, has_body);
  apply_attributes(context_, declared, before);
  if (!has_body) return void(expect(";"));
  if (!context_.scopes.is_global()) throw SyntaxError();

  const Scopes::Inner scope(context_.scopes);
  const std::map<const Type*, Precision> precisions = context_.precisions;
  const size_t errors = context_.report.error_count();
  begin_body(context_, declared);
  Stmt* code = statements_in_braces(context_.statement(StmtKind::block, peek().place));
  // Its return may have been in what was skipped.
  context_.function_returns_value |= context_.report.error_count() > errors;
  end_body(context_, declared, code);
  context_.precisions = precisions;
}

}  // namespace lanewise::glsl
