#include "front/glsl/check/conversions.h"
#include "front/glsl/parse/parser.h"

namespace lanewise::glsl {
namespace {

class Counted {
 public:
  explicit Counted(uint32_t& count) : count_(++count) {}
  Counted(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  uint32_t& count_;
};

}  // namespace

std::vector<Attribute> Parser::attributes() {
  std::vector<Attribute> all;
  while (peek().is("[") && peek(1).is("[")) {
    take();
    take();
    do {
      if (!peek().is_name()) refuse("an attribute");
      all.push_back({take()});
      if (peek().is("(")) all.back().arguments = arguments();
    } while (accept(","));
    expect("]");
    expect("]");
  }
  return all;
}

void Parser::statement(std::vector<Stmt*>& into) {
  const Nested nested(*this);
  obey_extension_lines();
  const size_t start = position_;
  try {
    const std::vector<Attribute> given = attributes();
    if (Stmt* control = control_statement()) {
      apply_attributes(context_, control->kind == StmtKind::block ? *control->body.back() : *control, given);
      into.push_back(control);
    } else if (!given.empty()) {
      refuse("a loop, an 'if' or a 'switch' after an attribute");
    } else if (peek().is("{")) {
      into.push_back(body(true));
    } else if (Stmt* jumping = jump()) {
      into.push_back(jumping);
    } else if (is_at_declaration()) {
      declaration(into);
    } else if (!accept(";")) {
      const Place place = peek().place;
      Expr* expr = expression();
      into.push_back(context_.statement(StmtKind::expression, place, expr));
      expect(";");
    }
  } catch (const SyntaxError&) {
    skip_past_statement(start);
  }
}

Stmt* Parser::statements_in_braces(Stmt* holder) {
  const Place opening = expect("{").place;
  while (!peek().is("}")) {
    if (peek().is_end()) context_.report.give_up(opening, "this '{{' has no '}}'");
    if (holder->kind == StmtKind::switch_ && (peek().is("case") || peek().is("default"))) {
      holder->body.push_back(label());
    } else {
      statement(holder->body);
    }
  }
  holder->end = take().place;
  return holder;
}

Stmt* Parser::body(bool has_own_scope) {
  std::optional<Scopes::Inner> scope;
  if (has_own_scope) scope.emplace(context_.scopes);
  Stmt* holder = context_.statement(StmtKind::block, peek().place);
  if (peek().is("{")) return statements_in_braces(holder);
  statement(holder->body);
  return holder;
}

Stmt* Parser::control_statement() {
  if (peek().is("if")) return selection();
  if (peek().is("switch")) return switch_statement();
  return peek().is("for") || peek().is("while") || peek().is("do") ? loop() : nullptr;
}

Stmt* Parser::selection() {
  Stmt* stmt = context_.statement(StmtKind::selection, take().place);
  expect("(");
  stmt->expr = as_condition(context_, expression());
  expect(")");
  stmt->body.push_back(body(true));
  stmt->body.push_back(accept("else") ? body(true) : nullptr);
  return stmt;
}

// It may declare a variable, which gets its value at each turn.
Expr* Parser::loop_condition(std::vector<Stmt*>& before) {
  if (!is_at_declaration()) return as_condition(context_, expression());
  const Qualifiers given = qualifiers();
  const Type* type = type_specifier();
  const Declarator one = declarator(given, type, true);
  expect("=");
  Stmt* declared = declare_variable(context_, one, initializer());
  if (declared == nullptr) return context_.invalid(one.name.place);
  before.push_back(declared);
  return as_condition(
      context_, declared->expr != nullptr ? std::exchange(declared->expr, nullptr) : make_name(context_, one.name));
}

// Gives a block that has what the loop declares, and then the loop.
Stmt* Parser::loop() {
  const Scopes::Inner scope(context_.scopes);
  const Token& keyword = take();
  Stmt* whole = context_.statement(StmtKind::block, keyword.place);
  Stmt* stmt = context_.statement(StmtKind::loop, keyword.place);
  stmt->tests_last = keyword.is("do");
  if (!stmt->tests_last) {
    expect("(");
    if (keyword.is("for") && is_at_declaration()) {
      declaration(whole->body);
    } else if (keyword.is("for") && !accept(";")) {
      whole->body.push_back(context_.statement(StmtKind::expression, keyword.place, expression()));
      expect(";");
    }
    if (keyword.is("while") || !peek().is(";")) stmt->expr = loop_condition(whole->body);
    if (keyword.is("for") && !(expect(";"), peek().is(")"))) stmt->step = expression();
    expect(")");
  }
  {
    const Counted inside(loops_);
    stmt->body = {body(stmt->tests_last)};
  }
  if (stmt->tests_last) {
    expect("while");
    expect("(");
    stmt->expr = as_condition(context_, expression());
    expect(")");
    expect(";");
  }
  whole->body.push_back(stmt);
  return whole;
}

Stmt* Parser::switch_statement() {
  Stmt* stmt = context_.statement(StmtKind::switch_, take().place);
  expect("(");
  stmt->expr = expression();
  expect(")");
  const Scopes::Inner scope(context_.scopes);
  const Counted inside(switches_);
  check_switch(context_, *statements_in_braces(stmt));
  return stmt;
}

Stmt* Parser::label() {
  const Token& keyword = take();
  Stmt* stmt = context_.statement(StmtKind::label, keyword.place, keyword.is("case") ? expression() : nullptr);
  expect(":");
  return stmt;
}

Stmt* Parser::jump() {
  const Token& keyword = peek();
  Stmt* stmt = nullptr;
  if (keyword.is("case") || keyword.is("default")) {
    context_.report.error(keyword.place, "a label must be directly in a switch");
    return label();
  }
  if (accept("return")) {
    stmt = make_return(context_, keyword.place, peek().is(";") ? nullptr : expression());
  } else if (accept("break") || accept("continue")) {
    const bool breaks = keyword.is("break");
    if (loops_ + (breaks ? switches_ : 0) == 0)
      context_.report.error(keyword.place, "{} is outside any loop{}", quoted(keyword), breaks ? " or switch" : "");
    stmt = context_.statement(breaks ? StmtKind::break_ : StmtKind::continue_, keyword.place);
  } else if (keyword.is("discard") || ((keyword.is("demote") || keyword.is("terminateInvocation")) &&
                                       context_.scopes.find(keyword.text) == nullptr)) {
    const StmtKind kind = take().is("discard")   ? StmtKind::discard
                          : keyword.is("demote") ? StmtKind::demote
                                                 : StmtKind::terminate;
    const Extension needed =
        kind == StmtKind::demote ? Extension::EXT_demote_to_helper_invocation : Extension::EXT_terminate_invocation;
    if (kind != StmtKind::discard) context_.require(keyword.place, only_with(needed), quoted(keyword));
    context_.require_stage(keyword.place, in_fragment, quoted(keyword));
    stmt = context_.statement(kind, keyword.place);
  }
  if (stmt != nullptr) expect(";");
  return stmt;
}

}  // namespace lanewise::glsl
