// The ways in which atomics and subgroup reductions make one scalar from two.
#pragma once

#include <algorithm>

#include "back/reference/numbers.h"

namespace lanewise::reference {

// Both scalars have the type of the operation's result.
using Combine = Cell (*)(Cell, Cell, const Operation&);

namespace combine {

inline Cell add(Cell a, Cell b, const Operation& op) { return (a + b) & low_bits(op.result.bits); }
inline Cell subtract(Cell a, Cell b, const Operation& op) { return (a - b) & low_bits(op.result.bits); }
inline Cell multiply(Cell a, Cell b, const Operation& op) { return a * b & low_bits(op.result.bits); }
inline Cell replace(Cell, Cell b, const Operation&) { return b; }
inline Cell bit_and(Cell a, Cell b, const Operation&) { return a & b; }
inline Cell bit_or(Cell a, Cell b, const Operation&) { return a | b; }
inline Cell bit_xor(Cell a, Cell b, const Operation&) { return a ^ b; }
inline Cell unsigned_min(Cell a, Cell b, const Operation&) { return std::min(a, b); }
inline Cell unsigned_max(Cell a, Cell b, const Operation&) { return std::max(a, b); }

inline Cell signed_min(Cell a, Cell b, const Operation& op) {
  return signed_value(a, op.result.bits) < signed_value(b, op.result.bits) ? a : b;
}
inline Cell signed_max(Cell a, Cell b, const Operation& op) { return signed_min(a, b, op) == a ? b : a; }

template <typename Rule>
Cell as_floats(Cell a, Cell b, const Operation& op, Rule rule) {
  return cell_for(rule(number_in(a, op.result), number_in(b, op.result)), op.result, op.rounding);
}
inline Cell float_add(Cell a, Cell b, const Operation& op) {
  return as_floats(a, b, op, [](double x, double y) { return x + y; });
}
inline Cell float_multiply(Cell a, Cell b, const Operation& op) {
  return as_floats(a, b, op, [](double x, double y) { return x * y; });
}
inline Cell float_min(Cell a, Cell b, const Operation& op) { return as_floats(a, b, op, lesser<double>); }
inline Cell float_max(Cell a, Cell b, const Operation& op) { return as_floats(a, b, op, greater<double>); }

}  // namespace combine
}  // namespace lanewise::reference
