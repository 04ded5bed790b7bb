// Random integer operations and numbers, for the tests of rules that must hold for all of them.
#pragma once

#include "back/cpu/lane/ir.h"
#include "support/property.h"

namespace lanewise::test {

inline cpu::lane::Op any_integer_op() {
  using enum cpu::lane::Op;
  return any_of(std::array{add, add, sub, mul, udiv, sdiv, urem, srem, bit_and, bit_or, bit_xor, shl, lshr, ashr, umin,
                           umax, smin, smax});
}

inline cpu::lane::Op any_comparison() {
  using enum cpu::lane::Op;
  return any_of(std::array{eq, ne, ult, ule, slt, sle});
}

// Mostly near zero, a power of two or the place where signed numbers wrap.
inline uint32_t any_tricky_word() {
  const uint32_t anchor = any_of(std::array{0U, 0U, 1U << any_below(32), 1U << 31, any_bits<uint32_t>()});
  return anchor + any_of(std::array{0U, 0U, ~0U, static_cast<uint32_t>(any_below(40)) - 20});
}

}  // namespace lanewise::test
