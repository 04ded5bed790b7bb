// Conversions and operators.
#include "base/limits.h"
#include "front/rs/emit/emitter.h"

namespace lanewise::rs {
namespace {

using spv::Op;

bool is_comparison(const Expr& expr) { return expr.kind == Expr::Kind::binary && expr.op >= Operator::equal; }

}  // namespace

Value Emitter::value(const Expr& expr) {
  using enum Expr::Kind;
  // One expression, such as a copy of a struct, may become many instructions.
  if (std::max<uint64_t>(++script_.operations, script_.build.module().id_bound()) > limits::inlined_operations) {
    refuse("the script has more than {} operations once its calls are inlined", limits::inlined_operations);
  }
  if (expr.place.source) here_ = expr.place;
  const Visit visit(*this, expr);
  const Type& type = *expr.type;
  const auto operand = [&](size_t index) { return value(*expr.operands[index]); };
  if (is_comparison(expr)) return {from_truth(condition(expr), type)};
  switch (expr.kind) {
    case constant:
      return type.is(Type::Kind::pointer) ? Value{.pointer = null()}
                                          : Value{memory_.constant(type.scalar, expr.numbers)};
    case kernel: return {};
    case address: return {.pointer = address_of(place(*expr.operands[0], /*is_accessed=*/false))};
    case Expr::Kind::convert: return this->convert(operand(0), *expr.operands[0]->type, type);
    case Expr::Kind::reinterpret: return {this->reinterpret(operand(0).id, *expr.operands[0]->type, type)};
    case negate: return {build_.negate(operand(0).id)};
    case complement: return {build_.not_(operand(0).id)};
    case logical_not:
    case logical_and:
    case logical_or: return {from_truth(condition(expr), type)};
    case choice: return choose(expr);
    case comma: operand(0); return operand(1);
    case Expr::Kind::update: return this->update(expr);
    case Expr::Kind::call: return this->call(expr);
    case vector: {
      std::vector<Id> parts;
      for (const Expr* part : expr.operands) parts.push_back(value(*part).id);
      return {build_.construct(type_of(type), parts)};
    }
    case binary: {
      const Value left = operand(0);
      return operate(expr.op, left, *expr.operands[0]->type, operand(1), *expr.operands[1]->type, type);
    }
    case assign: {
      const Value given = operand(1);
      const Visit target(*this, *expr.operands[0]);
      store(place(*expr.operands[0]), given);
      return given;
    }
    default: return load(place(expr));
  }
}

// Of a vector, it has a boolean for each component.
Id Emitter::condition(const Expr& expr) {
  const Visit visit(*this, expr);
  if (is_comparison(expr)) {
    const Value left = value(*expr.operands[0]);
    return compare(expr.op, left, value(*expr.operands[1]), *expr.operands[0]->type);
  }
  if (expr.kind == Expr::Kind::logical_not) return build_.not_(condition(*expr.operands[0]));
  const bool needs_both = expr.kind == Expr::Kind::logical_and;
  if (!needs_both && expr.kind != Expr::Kind::logical_or) return truth_of(value(expr), *expr.type);

  const Id first = condition(*expr.operands[0]);
  if (expr.type->count > 1) {
    const Id second = condition(*expr.operands[1]);
    return needs_both ? build_.and_(first, second) : build_.or_(first, second);
  }
  Id second = Id::none;
  const spirv::BranchEnds ends =
      build_.if_(needs_both ? first : build_.not_(first), in_region([&] { second = condition(*expr.operands[1]); }));
  return build_.phi(build_.bool_type(), {{second, ends.if_true}, {first, ends.if_false}});
}

Id Emitter::truth_of(const Value& given, const Type& type) {
  if (type.is(Type::Kind::pointer)) return compare(Operator::not_equal, given, {.pointer = null()}, type);
  return build_.not_equal(given.id, build_.null_constant(type_of(type)));
}

Id Emitter::from_truth(Id truth, const Type& type) {
  const Id yes = build_.constant(type_of(type), type.count > 1 ? -1 : 1);
  return build_.select(truth, yes, build_.constant(type_of(type), 0));
}

Id Emitter::index_of(const Value& given, const Type& type) {
  const std::optional<uint64_t> known = build_.module().scalar_constant_bits(given.id);
  return known && type.size >= 4 ? build_.uint_constant(*known) : build_.convert(build_.uint_type(), given.id);
}

Value Emitter::convert(const Value& given, const Type& from, const Type& to) {
  if (&from == &to || to.is(Type::Kind::none)) return given;
  if (to.is_bool()) return {from_truth(truth_of(given, from), to)};
  if (to.is(Type::Kind::pointer)) {
    if (!from.element->is(Type::Kind::none)) return given;
    note_cells(given.pointer, *to.element, Evidence::cast);
    return {.pointer = aligned(given.pointer, to)};
  }
  Id converted = given.id;
  // As a CPU does it, so that devices agree where a float is a little out of range.
  if (from.is_float() && !to.is_float() && to.scalar.bits < 32) {
    converted = build_.convert(memory_.type_of({spirv::ScalarKind::signed_integer, 32}, from.count), converted);
  }
  converted = build_.convert(memory_.type_of(to.scalar, from.count), converted);
  return {from.count == to.count ? converted : build_.construct(type_of(to), std::vector(to.count, converted))};
}

// Three components count as four.
Id Emitter::reinterpret(Id given, const Type& from, const Type& to) {
  if (from.count == to.count)
    return from.scalar == to.scalar ? given : build_.emit(Op::OpBitcast, type_of(to), {given});
  const Pointer room = {memory_.local(from.size)};
  memory_.copy(room, std::nullopt, from.size);
  memory_.store(room, from.scalar, from.count, given);
  return memory_.load(room, to.scalar, to.count);
}

Value Emitter::operate(Operator op, const Value& left, const Type& left_type, const Value& right,
                       const Type& right_type, const Type& result) {
  using enum Operator;
  if (!left_type.is(Type::Kind::pointer) && right_type.is(Type::Kind::pointer))
    return operate(op, right, right_type, left, left_type, result);
  if (left_type.is(Type::Kind::pointer)) {
    const uint32_t stride = std::max(left_type.element->size, 1U);
    if (!right_type.is(Type::Kind::pointer)) {
      const Id count = index_of(right, right_type);
      return {.pointer = memory_.advance(left.pointer, op == add ? count : build_.negate(count), stride)};
    }
    const Id start = memory_.in_units(right.pointer.offset, 1);
    const Id bytes =
        build_.convert(build_.int_type(), build_.subtract(memory_.in_units(left.pointer.offset, 1), start));
    return {build_.convert(type_of(result), build_.divide(bytes, build_.constant(build_.int_type(), stride)))};
  }
  const Id a = convert(left, left_type, result).id;
  const Id b = convert(right, right_type, result).id;
  const auto exact = [&](Id made) {
    if (result.is_float() && !script_.unit.is_relaxed) build_.decorate(made, spv::Decoration::NoContraction);
    return Value{made};
  };
  switch (op) {
    case add: return exact(build_.add(a, b));
    case subtract: return exact(build_.subtract(a, b));
    case multiply: return exact(build_.multiply(a, b));
    case divide: return exact(build_.divide(a, b));
    case shift_left: return {build_.shift_left(a, b)};
    case shift_right: return {build_.shift_right(a, b)};
    case bit_and: return {build_.and_(a, b)};
    case bit_or: return {build_.or_(a, b)};
    case bit_xor: return {build_.xor_(a, b)};
    default:
      // Vulkan leaves the remainder of a negative number undefined.
      if (result.scalar.kind == spirv::ScalarKind::signed_integer)
        return {build_.subtract(a, build_.multiply(build_.divide(a, b), b))};
      return {build_.remainder(a, b)};
  }
}

Id Emitter::compare(Operator op, const Value& left, const Value& right, const Type& type) {
  Id a = left.id;
  Id b = right.id;
  if (type.is(Type::Kind::pointer)) {
    const auto position = [&](const Pointer& pointer, const Pointer& other) {
      const bool other_is_null = other.offset.is_known() && other.offset.constant == script::heap::null;
      if (other_is_null && pointer.origin != nullptr) script_.usage.tested.insert(pointer.origin);
      const Id offset = memory_.in_units(pointer.offset, 1);
      // On a device, an allocation that is not bound has a buffer with no cells.
      const bool is_bound = !is_host() && pointer.origin != nullptr && pointer.origin->type->is_allocation;
      const Id is_empty = is_bound ? build_.equal(record_word(pointer, 1), build_.uint_constant(0)) : Id::none;
      return build_.convert(
          build_.int_type(),
          is_bound ? build_.select(is_empty, build_.uint_constant(script::heap::null), offset) : offset);
    };
    a = position(left.pointer, right.pointer);
    b = position(right.pointer, left.pointer);
    const bool are_apart =
        left.pointer.root != nullptr && right.pointer.root != nullptr && left.pointer.root != right.pointer.root;
    if (are_apart) {
      const Id is_null = build_.equal(b, build_.int_constant(INT32_MIN));
      b = build_.select(is_null, b, build_.int_constant(INT32_MAX));
    }
  }
  switch (op) {
    case Operator::equal: return build_.equal(a, b);
    case Operator::not_equal: return build_.not_equal(a, b);
    case Operator::less: return build_.less(a, b);
    case Operator::less_equal: return build_.less_equal(a, b);
    case Operator::greater: return build_.greater(a, b);
    default: return build_.greater_equal(a, b);
  }
}

Value Emitter::choose(const Expr& expr) {
  const Expr& test = *expr.operands[0];
  if (test.type->count > 1) {
    const Id is_set =
        is_comparison(test) ? condition(test) : build_.less(value(test).id, build_.null_constant(type_of(*test.type)));
    const Id first = value(*expr.operands[1]).id;
    return {build_.select(is_set, first, value(*expr.operands[2]).id)};
  }
  const Id is_set = condition(test);
  Local& chosen = make_local(*expr.type);
  const Place result = chosen.memory ? place_at(*expr.type, *chosen.memory) : Place{expr.type, &chosen};
  const auto side = [&](size_t index) {
    return in_region([&, index] { store(result, value(*expr.operands[index])); });
  };
  build_.if_(is_set, side(1), side(2));
  return expr.type->is(Type::Kind::none) ? Value() : load(result);
}

Value Emitter::update(const Expr& expr) {
  const Value right = value(*expr.operands[1]);
  const Visit visit(*this, *expr.operands[0]);
  const Place target = place(*expr.operands[0]);
  const Value old = load(target);
  const Value fresh = [&] {
    const Visit operation(*this, expr);
    const Value computed = operate(expr.op, old, *expr.type, right, *expr.operands[1]->type, *expr.computed_as);
    return convert(computed, *expr.computed_as, *expr.type);
  }();
  store(target, fresh);
  return expr.gives_old_value ? old : fresh;
}

}  // namespace lanewise::rs
