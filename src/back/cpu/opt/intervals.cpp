#include "back/cpu/opt/intervals.h"

#include <algorithm>
#include <bit>

namespace lanewise::cpu::lane {
namespace {

// An index is a short formula. These keep the recursion off long chains.
constexpr uint8_t deepest_formula = 48;
constexpr uint32_t deepest_condition = 6;
constexpr uint32_t most_bits = 62;

Value least(Term a, Term b) { return apply(Op::smin, a, b); }
Value greatest(Term a, Term b) { return apply(Op::smax, a, b); }
Value at_most(Term a, Term b) { return apply(Op::sle, a, b); }
int64_t least_of_type(bool is_signed) { return is_signed ? INT32_MIN : 0; }
int64_t greatest_of_type(bool is_signed) { return is_signed ? INT32_MAX : UINT32_MAX; }

bool has_interval_rule(Op op) {
  constexpr std::array ops = {Op::add,  Op::sub,     Op::mul,    Op::udiv,    Op::sdiv, Op::urem,
                              Op::srem, Op::bit_and, Op::bit_or, Op::bit_xor, Op::shl,  Op::lshr,
                              Op::ashr, Op::umin,    Op::umax,   Op::smin,    Op::smax, Op::select};
  return std::ranges::find(ops, op) != ops.end();
}

// The division in `x - x / d * d`.
const Node* division_in_remainder(const Node& node) {
  if (node.op != Op::sub || node.operands[1]->op != Op::mul) return nullptr;
  const Nodes& factors = node.operands[1]->operands;
  for (size_t index = 0; index < 2; ++index) {
    const Node* division = factors[index];
    const bool divides = division->op == Op::udiv || division->op == Op::sdiv;
    if (divides && division->operands == Nodes{node.operands[0], factors[1 - index]}) return division;
  }
  return nullptr;
}

bool is_within_tile(const Intervals::Traits& traits) {
  return !traits.uses_tile && !traits.uses_counter && !traits.uses_argument;
}

void inherit(Intervals::Traits& traits, const Intervals::Traits& operand) {
  traits.is_bounded &= operand.is_bounded && operand.depth < deepest_formula;
  traits.uses_tile |= operand.uses_tile;
  traits.uses_counter |= operand.uses_counter;
  traits.uses_argument |= operand.uses_argument;
  traits.is_periodic |= operand.is_periodic;
  traits.is_loose |= operand.is_loose;
  traits.depth = std::max<uint8_t>(traits.depth, std::min<uint8_t>(operand.depth + 1, deepest_formula));
}

}  // namespace

Intervals::Intervals(const Kernel& kernel, const Shapes& shapes, Builder& build, CopyInvariant copy_invariant)
    : shapes_(shapes), build_(build), copy_invariant_(std::move(copy_invariant)), traits_(kernel) {}

Intervals::Traits Intervals::traits(const Node* value) const {
  if (!value->invariant) return traits_[value];
  return {.is_bounded = value->type == Type::i32 || value->type == Type::boolean,
          .uses_argument = !value->is_constant()};
}

void Intervals::visit(const Node& node) {
  if (effect_of(node.op) != Effect::pure) return;
  Traits& made = traits_[&node];
  made = {.is_bounded = true, .uses_tile = node.op == Op::tile};
  for (const Node* operand : std::span(node.operands).subspan(node.op == Op::select ? 1 : 0)) {
    inherit(made, traits(operand));
  }
  if (node.type == Type::boolean) {
    made.is_bounded &= node.op >= Op::eq && node.op <= Op::sle && node.operands[0]->type == Type::i32;
    return;
  }
  made.is_bounded &= node.type == Type::i32;
  if (node.op == Op::tile || (is_within_tile(made) && node.range.high <= INT32_MAX)) return;

  made.is_bounded &= has_interval_rule(node.op);
  const bool is_bitwise = node.op >= Op::bit_and && node.op <= Op::bit_xor;
  const bool is_remainder = node.op == Op::urem || node.op == Op::srem || division_in_remainder(node) != nullptr;
  const bool may_cancel = node.op == Op::sub && !node.operands[0]->invariant && !node.operands[1]->invariant;
  made.is_periodic |= is_bitwise || is_remainder || node.op == Op::select ||
                      (may_cancel && traits(node.operands[0]).uses_tile && traits(node.operands[1]).uses_tile);
  made.is_loose |= is_bitwise || is_remainder || may_cancel || node.op == Op::select;
}

void Intervals::enter(const CountedLoop& loop) {
  const Node* construct = loop.counter->target;
  // Around a barrier, lanes that have left such a loop come along with other values, for one turn too many.
  const bool is_in_step = shapes_.control(construct) == Level::tile && shapes_.control(loop.test) == Level::tile;
  if (!is_in_step && shapes_.structure().has_barrier()) return;
  // Lanes that start apart also end apart, and so some pass the bound.
  if (shapes_.spread(construct->operands[loop.counter->immediate]) != Level::tile) return;

  const auto of_parameter = [&](const Node& parameter, Traits made) {
    const std::optional<Step> step = loop.step_of(parameter);
    if (!step) return Traits();
    inherit(made, traits(construct->operands[parameter.immediate]));
    inherit(made, traits(step->amount));
    return made;
  };
  const Traits counter = of_parameter(*loop.counter, {.is_bounded = true, .uses_counter = true});
  Traits turns = counter;
  inherit(turns, traits(loop.bound()));
  if (!turns.is_bounded) return;

  loops_[construct] = loop;
  const Traits of_turns = {.is_bounded = true, .uses_counter = true, .depth = turns.depth};
  for (const Node* parameter : construct->outputs) traits_[parameter] = of_parameter(*parameter, of_turns);
}

Value Intervals::always(Literal literal, uint32_t depth) {
  const auto [condition, wanted] = literal;
  if (condition->invariant) return equal(Value(build_, copy_invariant_(condition)), truth(wanted));
  if (condition->op >= Op::bit_and && condition->op <= Op::bit_xor) {
    if (depth == deepest_condition) return truth(false);
    const auto part = [&](size_t index, bool value) { return always({condition->operands[index], value}, depth + 1); };
    if (condition->op == Op::bit_xor) return condition->operands[1]->is_constant(1) ? part(0, !wanted) : truth(false);
    const bool needs_both = wanted == (condition->op == Op::bit_and);
    return apply(needs_both ? Op::bit_and : Op::bit_or, part(0, wanted), part(1, wanted));
  }
  if (!traits(condition).is_bounded) return truth(false);
  if (const std::optional<Order> order = order_of(*condition, wanted)) return always(*order);

  const bool wants_equal = wanted == (condition->op == Op::eq);
  const Value below = always(Order{condition->operands[0], condition->operands[1], true, !wants_equal});
  const Value above = always(Order{condition->operands[1], condition->operands[0], true, !wants_equal});
  return wants_equal ? below & above : below | above;
}

Value Intervals::always(const Order& order) {
  const Interval left = read_as(order.left, order.is_signed);
  const Interval right = read_as(order.right, order.is_signed);
  return left.ok & right.ok & apply(order.is_strict ? Op::slt : Op::sle, left.high, right.low);
}

Value Intervals::never_passes(const CountedLoop& loop) {
  if (!loops_.contains(loop.counter->target)) return truth(false);
  return first_tested(loop).ok & read_as(loop.bound(), loop.order.is_signed).ok & signed_less(room_of(loop), 0);
}

Intervals::Interval Intervals::exactly(int64_t low, int64_t high) {
  const auto size = static_cast<uint64_t>(std::max(std::abs(low), std::abs(high)));
  return {number(low), number(high), truth(true), static_cast<uint32_t>(std::bit_width(size))};
}

Intervals::Interval Intervals::of(const Node* value) {
  if (value->is_constant()) {
    const int64_t only = sign_extend(value->immediate, value->type);
    return exactly(only, only);
  }
  if (value->invariant) return read_as(value, true);
  if (const auto found = intervals_.find(value); found != intervals_.end()) return found->second;
  const Interval interval = compute(*value);
  return intervals_[value] = interval;
}

// The bounds of the value itself, and not just modulo 2^32.
Intervals::Interval Intervals::read_as(const Node* value, bool is_signed) {
  if (!value->invariant) return fitted(of(value), is_signed);
  const Value only = Value(build_, copy_invariant_(value)).resize(Type::i64, is_signed);
  return {only, only, truth(true), 32};
}

Intervals::Interval Intervals::fitted(Interval interval, bool is_signed) {
  interval.ok = interval.ok & at_most(least_of_type(is_signed), interval.low);
  if (interval.bits > 31) interval.ok = interval.ok & at_most(interval.high, greatest_of_type(is_signed));
  interval.bits = std::min(interval.bits, 32U);
  return interval;
}

// The same whether it is read with a sign or without.
Intervals::Interval Intervals::natural(const Node* value) { return fitted(read_as(value, true), false); }

Intervals::Interval Intervals::compute(const Node& node) {
  if (node.op == Op::tile) return of_tile(node.immediate);
  if (node.op == Op::output) return of_counter(node);
  if (is_within_tile(traits(&node)) && node.range.high <= INT32_MAX) {
    return exactly(static_cast<int64_t>(node.range.low), static_cast<int64_t>(node.range.high));
  }
  const Node* divides = division_in_remainder(node);
  const Node& rule = divides != nullptr ? *divides : node;
  const Node* a = rule.operands[rule.operands.size() - 2];
  const Node* b = rule.operands.back();
  switch (rule.op) {
    case Op::add: return sum(of(a), of(b));
    case Op::sub: return sum(of(a), negated(of(b)));
    case Op::mul: return product(of(a), of(b));
    case Op::udiv:
    case Op::sdiv:
    case Op::urem:
    case Op::srem: {
      const bool is_signed = rule.op == Op::sdiv || rule.op == Op::srem;
      Interval dividend = is_signed ? natural(a) : read_as(a, false);
      const Interval divisor = is_signed ? natural(b) : read_as(b, false);
      dividend.ok = dividend.ok & divisor.ok & signed_less(0, divisor.low);
      return node.op == Op::udiv || node.op == Op::sdiv ? quotient(dividend, divisor) : remainder(dividend, divisor);
    }
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return shifted(node);
    case Op::bit_and: return masked(node);
    case Op::bit_or:
    case Op::bit_xor: return mixed(node);
    case Op::select: {
      const Interval x = of(a);
      const Interval y = of(b);
      return {least(x.low, y.low), greatest(x.high, y.high), x.ok & y.ok, std::max(x.bits, y.bits)};
    }
    default: {
      const bool is_signed = node.op == Op::smin || node.op == Op::smax;
      const Op choice = node.op == Op::umin || node.op == Op::smin ? Op::smin : Op::smax;
      const Interval x = read_as(a, is_signed);
      const Interval y = read_as(b, is_signed);
      return {apply(choice, x.low, y.low), apply(choice, x.high, y.high), x.ok & y.ok, 32};
    }
  }
}

Intervals::Interval Intervals::of_tile(uint64_t axis) {
  const auto coordinate = [&](uint64_t which) {
    return Value(build_, build_.make(Op::tile, Type::i32, {}, which)).resize(Type::i64);
  };
  return {coordinate(axis), coordinate(axis == 0 ? last_tile_in_run : axis), truth(true), 32};
}

Intervals::Interval Intervals::sum(Interval a, Interval b) {
  if (a.bits >= most_bits) a = fitted(a, true);
  if (b.bits >= most_bits) b = fitted(b, true);
  return {a.low + b.low, a.high + b.high, a.ok & b.ok, std::max(a.bits, b.bits) + 1};
}

Intervals::Interval Intervals::negated(const Interval& a) { return {0 - a.high, 0 - a.low, a.ok, a.bits}; }

Intervals::Interval Intervals::product(Interval a, Interval b) {
  if (a.bits + b.bits > most_bits) {
    a = fitted(a, true);
    b = fitted(b, true);
  }
  // Two signed words give at most 2^62.
  Interval result = {a.low * b.low, a.high * b.high, a.ok & b.ok, std::min(a.bits + b.bits, most_bits + 1)};
  const auto is_positive = [](const Interval& factor) { return factor.low.node()->range.high <= INT64_MAX; };
  const auto is_one_value = [](const Interval& factor) { return factor.low.node() == factor.high.node(); };
  if (is_positive(b) && (is_positive(a) || is_one_value(b))) return result;
  if (is_positive(a) && is_one_value(a)) return result;

  const std::array corners = {result.low, result.high, a.low * b.high, a.high * b.low};
  result.high = result.low;
  for (const Value corner : std::span(corners).subspan(1, is_one_value(a) || is_one_value(b) ? 1 : 3)) {
    result.low = least(result.low, corner);
    result.high = greatest(result.high, corner);
  }
  return result;
}

// In 32 bits, where division is several times faster.
Intervals::Interval Intervals::quotient(const Interval& a, const Interval& b) {
  const auto divide = [](Value x, Value y) { return (x.resize(Type::i32) / y.resize(Type::i32)).resize(Type::i64); };
  return {divide(a.low, b.high), divide(a.high, b.low), a.ok, a.bits};
}

Intervals::Interval Intervals::remainder(const Interval& a, const Interval& b) {
  const Interval times = quotient(a, b);
  const Value is_in_one_period = equal(times.low, times.high);
  return {select(is_in_one_period, a.low - times.low * b.high, 0),
          select(is_in_one_period, a.high - times.low * b.low, b.high - 1), a.ok, 33};
}

Intervals::Interval Intervals::shifted(const Node& node) {
  const Interval count = read_as(node.operands[1], false);
  const Value is_plain = count.ok & signed_less(count.high, 32);
  if (node.op == Op::shl) return product(of(node.operands[0]), {1 << count.low, 1 << count.high, is_plain, 32});
  const Interval a = read_as(node.operands[0], node.op == Op::ashr);
  return {least(signed_shift_right(a.low, count.low), signed_shift_right(a.low, count.high)),
          greatest(signed_shift_right(a.high, count.low), signed_shift_right(a.high, count.high)), a.ok & is_plain,
          a.bits};
}

// One operand in range is enough, which matters for `(x - 1) & (n - 1)`.
Intervals::Interval Intervals::masked(const Node& node) {
  const auto limit = [&](const Node* operand) {
    const Interval interval = read_as(operand, false);
    return select(interval.ok, interval.high, UINT32_MAX);
  };
  return {number(0), min(limit(node.operands[0]), limit(node.operands[1])), truth(true), 32};
}

// The smaller operand leaves the high bits of the larger alone.
Intervals::Interval Intervals::mixed(const Node& node) {
  const Interval a = read_as(node.operands[0], false);
  const Interval b = read_as(node.operands[1], false);
  const Value low_bits = number(-1) >> (min(a.high, b.high) | 1).apply(Op::leading_zeros);
  return {select(a.high < b.high, b.low, a.low) & ~low_bits, max(a.high, b.high) | low_bits, a.ok & b.ok, 32};
}

Intervals::Interval Intervals::step_of(const CountedLoop& loop, const Node& parameter) {
  const Step step = loop.step_of(parameter).value();
  const Interval amount = read_as(step.amount, true);
  return step.subtracts ? negated(amount) : amount;
}

Intervals::Interval Intervals::first_tested(const CountedLoop& loop) {
  const Node* first = loop.counter->target->operands[loop.counter->immediate];
  return fitted(sum(of(first), exactly(loop.addend, loop.addend)), loop.order.is_signed);
}

// How far the counter can move and still pass the test.
Value Intervals::room_of(const CountedLoop& loop) {
  const Interval first = first_tested(loop);
  const Interval bound = read_as(loop.bound(), loop.order.is_signed);
  return (loop.counts_up ? bound.high - first.low : first.high - bound.low) - (loop.order.is_strict ? 1 : 0);
}

// The turns that pass the test, counted from 0.
Intervals::Interval Intervals::turns_of(const CountedLoop& loop) {
  const Interval bound = read_as(loop.bound(), loop.order.is_signed);
  const Interval step = step_of(loop, *loop.counter);
  const Interval stride = loop.counts_up ? step : negated(step);
  const Value overshoot = stride.high - (loop.order.is_strict ? 1 : 0);
  const Value stops_before_wrapping = loop.counts_up
                                          ? at_most(bound.high + overshoot, greatest_of_type(loop.order.is_signed))
                                          : at_most(least_of_type(loop.order.is_signed), bound.low - overshoot);
  const Value ok = first_tested(loop).ok & bound.ok & stride.ok & signed_less(0, stride.low) & stops_before_wrapping;
  return quotient({number(0), greatest(room_of(loop), 0), ok, 32}, stride);
}

Intervals::Interval Intervals::of_counter(const Node& parameter) {
  const CountedLoop& loop = loops_.at(parameter.target);
  const Interval first = of(parameter.target->operands[parameter.immediate]);
  Interval interval = sum(first, product(turns_of(loop), step_of(loop, parameter)));
  if (&parameter != loop.counter || shapes_.spread(loop.comparison) != Level::tile) return interval;

  // Where the start moves with the tile, the last tile has fewer turns than the first.
  const Value room = greatest(room_of(loop), 0);
  if (loop.counts_up) {
    interval.high = least(interval.high, first.low + room);
  } else {
    interval.low = greatest(interval.low, first.high - room);
  }
  return interval;
}

}  // namespace lanewise::cpu::lane
