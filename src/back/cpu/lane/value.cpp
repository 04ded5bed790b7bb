#include "back/cpu/lane/value.h"

namespace lanewise::cpu::lane {

Value apply(Op op, Term a, Term b) {
  const Value left = a.like(b);
  return left.with(left.builder().binary(op, left.node(), b.like(a).node()));
}

Value apply(Op for_integers, Op for_floats, Term a, Term b) {
  return apply(is_float(a.like(b).type()) ? for_floats : for_integers, a, b);
}

Value select(Value condition, Term a, Term b) {
  return condition.with(condition.builder().select(condition.node(), a.like(b).node(), b.like(a).node()));
}

Value fma(Value a, Term b, Term c) {
  return a.with(a.builder().make(Op::fma, a.type(), {a.node(), b.like(a).node(), c.like(a).node()}));
}

Value operator-(Value a) { return is_float(a.type()) ? a.apply(Op::fneg) : 0 - a; }

}  // namespace lanewise::cpu::lane
