// The integer expressions of #if and #line.
#pragma once

#include "front/glsl/preprocess/macros.h"

namespace lanewise::glsl {

class Condition {
 public:
  // In GLSL ES, a name that is not a macro is an error where it is evaluated. Elsewhere it is 0.
  Condition(Macros& macros, std::span<const Token> line, Place end, bool is_es);

  // Zero after an error, and then the line counts as read.
  int32_t evaluate();
  // The token after the expression.
  const Token& next() const { return token_; }

 private:
  void advance() { token_ = expander_.next(); }
  int32_t binary(int least_precedence, bool is_evaluated);
  int32_t unary(bool is_evaluated);
  int32_t definedness();
  int32_t apply(const Token& op, int32_t left, int32_t right, bool is_evaluated);
  int32_t fail(Place place, std::string message);

  Macros& macros_;
  Expander expander_;
  bool is_es_;
  Token token_;
  uint32_t depth_ = 0;
  bool has_failed_ = false;
};

// Of a binary operator, from 1 for `||`; 0 for any other token.
int precedence_of(const Token& token);

}  // namespace lanewise::glsl
