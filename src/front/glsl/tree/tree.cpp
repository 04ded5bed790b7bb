#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

bool Variable::is_block() const {
  const Type* element = type->without_arrays();
  return element->is(Kind::structure) && element->structure->is_block;
}

bool Variable::is_constant() const {
  return qualifiers.has(flag::constant) && initializer != nullptr && initializer->has_value();
}

std::string_view spelling_of(Operator op) {
  constexpr std::array spellings = {"",  "-", "!", "~",  "+", "-",  "*",  "/",  "%",  "<<", ">>", "&",
                                    "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||", "^^"};
  return spellings[static_cast<size_t>(op)];
}

}  // namespace lanewise::glsl
