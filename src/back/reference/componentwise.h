// Operations that treat each component alike, made from a rule for one scalar.
//
// A rule is a lambda that captures nothing. It has a parameter for each operand that it uses.
#pragma once

#include <type_traits>

#include "back/reference/decoder.h"
#include "back/reference/numbers.h"

namespace lanewise::reference {

struct Integer {
  Cell u;  // without a sign
  uint32_t bits;

  int64_t s() const { return signed_value(u, bits); }
};

template <typename Rule, typename T>
constexpr size_t arity_of = std::is_invocable_v<Rule, T>         ? 1
                            : std::is_invocable_v<Rule, T, T>    ? 2
                            : std::is_invocable_v<Rule, T, T, T> ? 3
                                                                 : 4;

template <typename Rule, typename T>
auto apply_rule(T a, [[maybe_unused]] T b, [[maybe_unused]] T c, [[maybe_unused]] T d) {
  if constexpr (arity_of<Rule, T> == 1) {
    return Rule()(a);
  } else if constexpr (arity_of<Rule, T> == 2) {
    return Rule()(a, b);
  } else if constexpr (arity_of<Rule, T> == 3) {
    return Rule()(a, b, c);
  } else {
    return Rule()(a, b, c, d);
  }
}

template <typename Compute>
[[gnu::always_inline]] inline void map_cells(const Context& context, const Operation& op, Compute compute) {
  const Mask active = context.active();
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    Cell* out = context.row(op.result, scalar);
    const Cell* first = context.spread(op.operands[0], scalar);
    const Cell* second = context.spread(op.operands[1], scalar);
    const Cell* third = context.spread(op.operands[2], scalar);
    const Cell* fourth = context.spread(op.operands[3], scalar);
    for_each_lane(active,
                  [=](size_t lane) { out[lane] = compute(first[lane], second[lane], third[lane], fourth[lane]); });
  }
}

template <typename Rule>
void map_integers(Context& context, const Operation& op) {
  const Cell kept = low_bits(op.result.bits);
  const std::array<uint32_t, 4> bits = {op.operands[0].bits, op.operands[1].bits, op.operands[2].bits,
                                        op.operands[3].bits};
  map_cells(context, op, [=](Cell a, Cell b, Cell c, Cell d) {
    return static_cast<Cell>(apply_rule<Rule, Integer>({a, bits[0]}, {b, bits[1]}, {c, bits[2]}, {d, bits[3]})) & kept;
  });
}

// Its operands are the instruction's first `arity` arguments.
inline Operation& emit_componentwise(Decoder& decoder, Handler handler, const Value& result, size_t arity) {
  Operation& op = decoder.emit(handler, result);
  op.role = Role::componentwise;
  for (size_t index = 0; index < arity; ++index) op.operands[index] = decoder.argument(index);
  decoder.require_componentwise(op, arity);
  return op;
}

// The rule takes Integers, which booleans and pointers are too. What it returns is cut to the result's width.
template <typename Rule>
bool emit_integer_rule(Decoder& decoder, const Value& result, Rule) {
  emit_componentwise(decoder, map_integers<Rule>, result, arity_of<Rule, Integer>);
  return true;
}

template <typename Rule>
bool emit_integer_rule(Decoder& decoder, Rule rule) {
  return emit_integer_rule(decoder, decoder.result(), rule);
}

// Half of a result that is a struct of two members of one type.
inline Value member_of_pair(Decoder& decoder, uint32_t member) {
  const Value whole = decoder.result();
  const spirv::Id type = decoder.instruction().type();
  Value part = decoder.shape_of(decoder.part_type(type, member));
  part.row = whole.row + decoder.scalars_before(type, member);
  return part;
}

}  // namespace lanewise::reference
