// Works out constant expressions, with the rounding of their own types.
#pragma once

#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

// For an expression whose operands are folded. Sets its constness and value, and makes it a constant if it is known.
Expr* fold(Unit& unit, Expr* expr);

// Of a call whose arguments all have values. Nothing if the function is not one that folds.
std::optional<std::vector<uint64_t>> fold_call(const Expr& call);
// Whether a call gives the same for the same arguments, in any invocation, and does nothing else.
bool is_pure(const Signature& signature);

}  // namespace lanewise::glsl
