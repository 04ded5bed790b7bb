#include "front/glsl/parse/parser.h"
#include "front/glsl/preprocess/condition.h"
#include "front/glsl/preprocess/literals.h"

namespace lanewise::glsl {
namespace {

bool assigns(const Token& token) {
  return token.kind == TokenKind::punctuation && token.text.ends_with('=') && precedence_of(token) == 0;
}

}  // namespace

Expr* Parser::expression() {
  Expr* whole = assignment();
  while (peek().is(",")) {
    const Place place = take().place;
    whole = make_sequence(context_, place, whole, assignment());
  }
  return whole;
}

Expr* Parser::assignment() {
  const Nested nested(*this);
  Expr* left = binary(1);
  if (peek().is("?")) {
    const Place place = take().place;
    Expr* if_true = expression();
    expect(":");
    return make_choice(context_, place, left, if_true, assignment());
  }
  if (!assigns(peek())) return left;
  const Token& op = take();
  return make_assignment(context_, op, left, assignment());
}

Expr* Parser::binary(int least_precedence) {
  Expr* left = unary();
  while (precedence_of(peek()) >= least_precedence) {
    const Token& op = take();
    const Nested nested(*this);
    left = make_binary(context_, op, left, binary(precedence_of(op) + 1));
  }
  return left;
}

Expr* Parser::unary() {
  const Token& op = peek();
  const bool steps = op.is("++") || op.is("--");
  if (!steps && !op.is("-") && !op.is("+") && !op.is("!") && !op.is("~")) return postfix(primary());
  const Nested nested(*this);
  take();
  return steps ? make_step(context_, op, unary(), true) : make_unary(context_, op, unary());
}

Expr* Parser::postfix(Expr* operand) {
  while (true) {
    const Token& token = peek();
    if (accept("[")) {
      operand = make_index(context_, operand, expression(), token.place);
      expect("]");
    } else if (accept("++") || accept("--")) {
      operand = make_step(context_, token, operand, false);
    } else if (accept(".")) {
      if (!peek().is_name()) refuse("a member's name");
      const Token& name = take();
      const bool is_length = name.is("length") && accept("(");
      if (is_length) expect(")");
      operand = is_length ? make_length(context_, operand, name.place) : make_field(context_, operand, name);
    } else {
      return operand;
    }
  }
}

Expr* Parser::string() {
  const Token& token = take();
  const Result<std::string> text = read_string(token.text);
  if (!text) return context_.fail(token.place, "{}", text.error().diagnostics[0].message);
  Expr* expr = context_.make(ExprKind::string, token.place, simple_type(Kind::string));
  expr->text = context_.unit.strings.emplace_back(*text);
  return expr;
}

Expr* Parser::primary() {
  const Token& token = peek();
  if (token.kind == TokenKind::number) return make_number(context_, take());
  if (token.kind == TokenKind::string) return string();
  if (accept("(")) {
    const bool is_cast = is_at_type() && peek(1).is(")");
    if (is_cast) {
      context_.report.error(token.place, "GLSL has no casts; write {}(...)", peek().text);
      throw SyntaxError();
    }
    Expr* inner = expression();
    expect(")");
    return inner;
  }
  if (accept("true") || accept("false"))
    return context_.constant(token.place, numeric_type(Scalar::boolean), {token.is("true")});
  if (token.is("nonuniformEXT") && is_at_qualifier()) {
    context_.require(take().place, word_of(token).qualifier->gate, quoted(token));
    return make_nonuniform(context_, token.place, arguments());
  }
  if (is_at_type()) {
    const Type* type = type_specifier();
    return make_constructor(context_, token.place, type, arguments());
  }
  if (!is_free_name(token)) refuse("an expression");
  take();
  return peek().is("(") ? make_call(context_, token, arguments()) : make_name(context_, token);
}

Arguments Parser::arguments() {
  expect("(");
  Arguments all;
  if (peek().is("void") && peek(1).is(")")) take();
  while (!accept(")")) {
    if (!all.empty() && !accept(",")) refuse("',' or ')'");
    all.push_back(assignment());
  }
  return all;
}

Expr* Parser::initializer() {
  const Place place = peek().place;
  if (!accept("{")) return assignment();
  const Nested nested(*this);
  Arguments parts;
  while (!accept("}")) {
    parts.push_back(initializer());
    if (!accept(",") && !peek().is("}")) refuse("',' or '}'");
  }
  return context_.make(ExprKind::list, place, simple_type(Kind::none), std::move(parts));
}

}  // namespace lanewise::glsl
