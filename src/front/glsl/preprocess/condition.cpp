#include "front/glsl/preprocess/condition.h"

#include "base/limits.h"
#include "front/glsl/preprocess/literals.h"

namespace lanewise::glsl {

int precedence_of(const Token& token) {
  if (token.kind != TokenKind::punctuation) return 0;
  const std::string_view text = token.text;
  if (text.size() == 1) {
    constexpr std::string_view operators = "|^&<>+-*/%";
    constexpr std::array levels = {4, 5, 6, 8, 8, 10, 10, 11, 11, 11};
    const size_t index = operators.find(text[0]);
    return index != std::string_view::npos ? levels[index] : 0;
  }
  if (text == "||" || text == "^^" || text == "&&") return text == "||" ? 1 : text == "^^" ? 2 : 3;
  if (text == "==" || text == "!=") return 7;
  if (text == "<=" || text == ">=") return 8;
  return text == "<<" || text == ">>" ? 9 : 0;
}

Condition::Condition(Macros& macros, std::span<const Token> line, Place end, bool is_es)
    : macros_(macros), expander_(macros, line, end), is_es_(is_es) {
  advance();
}

int32_t Condition::evaluate() {
  const int32_t value = binary(1, true);
  return has_failed_ ? 0 : value;
}

int32_t Condition::fail(Place place, std::string message) {
  if (!std::exchange(has_failed_, true)) macros_.report.error(place, "{}", message);
  while (!token_.is_end()) token_ = expander_.next_unexpanded();
  return 0;
}

int32_t Condition::binary(int least_precedence, bool is_evaluated) {
  int32_t left = unary(is_evaluated);
  while (precedence_of(token_) >= least_precedence) {
    const Token op = token_;
    advance();
    const bool is_settled = (op.is("&&") && left == 0) || (op.is("||") && left != 0);
    left = apply(op, left, binary(precedence_of(op) + 1, is_evaluated && !is_settled), is_evaluated);
  }
  return left;
}

int32_t Condition::apply(const Token& op, int32_t left, int32_t right, bool is_evaluated) {
  const int64_t a = left;
  const int64_t b = right;
  if ((op.is("/") || op.is("%")) && b == 0) return is_evaluated ? fail(op.place, "division by zero") : 0;
  const std::pair<std::string_view, int64_t> results[] = {{"||", a != 0 || b != 0},
                                                          {"^^", (a != 0) != (b != 0)},
                                                          {"&&", a != 0 && b != 0},
                                                          {"|", a | b},
                                                          {"^", a ^ b},
                                                          {"&", a & b},
                                                          {"==", a == b},
                                                          {"!=", a != b},
                                                          {"<", a < b},
                                                          {">", a > b},
                                                          {"<=", a <= b},
                                                          {">=", a >= b},
                                                          {"<<", a << (b & 31)},
                                                          {">>", a >> (b & 31)},
                                                          {"+", a + b},
                                                          {"-", a - b},
                                                          {"*", a * b}};
  for (const auto& [spelling, result] : results) {
    if (op.is(spelling)) return static_cast<int32_t>(result);
  }
  return static_cast<int32_t>(op.is("/") ? a / b : a % b);
}

int32_t Condition::definedness() {
  Token name = expander_.next_unexpanded();
  const bool has_brackets = name.is("(");
  if (has_brackets) name = expander_.next_unexpanded();
  if (!name.is_name() || (has_brackets && !expander_.next_unexpanded().is(")"))) {
    return fail(name.place, "'defined' takes a macro's name, alone or in brackets");
  }
  advance();
  return macros_.is_defined(name.text) ? 1 : 0;
}

int32_t Condition::unary(bool is_evaluated) {
  const Token token = token_;
  if (token.is("defined")) return definedness();
  if (token.is_end()) return fail(token.place, "expected an expression");
  advance();
  if (token.is_name()) {
    return is_es_ && is_evaluated ? fail(token.place, fmt::format("'{}' is not a macro", token.text)) : 0;
  }
  if (token.kind == TokenKind::number) {
    const Result<Number> number = read_number(token.text);
    if (number && !number->is_real) return static_cast<int32_t>(number->whole);
  }
  if (!token.is("(") && !token.is("+") && !token.is("-") && !token.is("~") && !token.is("!")) {
    return fail(token.place, fmt::format("expected an integer expression, but found {}", quoted(token)));
  }
  if (++depth_ > limits::nesting_depth) {
    macros_.report.give_up(token.place, "brackets nest deeper than the limit of {}", limits::nesting_depth);
  }
  const auto inner = static_cast<uint32_t>(token.is("(") ? binary(1, is_evaluated) : unary(is_evaluated));
  --depth_;
  if (token.is("(")) {
    if (!token_.is(")")) return fail(token_.place, "expected ')'");
    advance();
  }
  return static_cast<int32_t>(token.is("-") ? 0 - inner : token.is("~") ? ~inner : token.is("!") ? inner == 0 : inner);
}

}  // namespace lanewise::glsl
