// Operands are evaluated from left to right.
#include <algorithm>

#include "front/glsl/emit/emitter.h"
#include "front/glsl/fold/fold.h"
#include "front/glsl/fold/scalars.h"

namespace lanewise::glsl {
namespace {

using enum spv::Op;
using Passing = Parameter::Passing;

// In operations, of what is run although its result may not be wanted.
constexpr int speculation_budget = 12;

// Whether it can run where it was not asked for: it changes nothing, cannot fault, and reads nothing that may change.
bool can_speculate(const Expr& expr, int& budget) {
  if (expr.has_value()) return true;
  if (expr.storage == Storage::buffer || expr.storage == Storage::shared ||
      expr.type->has(holds_opaque | holds_array | holds_struct))
    return false;
  const Expr* whole = &expr;
  for (; whole->is_part(); whole = whole->operands[0]) {
    if (whole->kind == ExprKind::index && !whole->operands[1]->is_known()) return false;
  }
  if (whole->kind == ExprKind::variable) return true;
  const bool divides = whole->type->is_integral() && (whole->op == Operator::divide || whole->op == Operator::modulo);
  const bool computes = whole->kind == ExprKind::unary || whole->kind == ExprKind::binary ||
                        whole->kind == ExprKind::convert || whole->kind == ExprKind::construct ||
                        whole->kind == ExprKind::choice ||
                        (whole->kind == ExprKind::call && is_pure(*whole->signature));
  return computes && !divides && --budget >= 0 &&
         std::ranges::all_of(whole->operands, [&](const Expr* operand) { return can_speculate(*operand, budget); });
}

}  // namespace

Id Emitter::value(const Expr& expr) {
  if (expr.kind == ExprKind::constant) {
    if (is_making_constant_ || !is_only_stored(*expr.type)) return constant(expr.type, expr.value);
    const Type* wide = expr.type->with_scalar(widened(expr.type->scalar));
    mark_exactly(expr.place);
    return convert({constant(wide, expr.value), wide}, expr.type);
  }
  if (expr.kind == ExprKind::variable && expr.has_value()) return named_constant(*expr.variable);
  if (expr.kind == ExprKind::zero) return build_.null_constant(type_id(expr.type));
  return evaluate(expr);
}

Id Emitter::constant_value(const Expr& expr) {
  const bool was_making_constant = std::exchange(is_making_constant_, true);
  const Id id = value(expr);
  is_making_constant_ = was_making_constant;
  return id;
}

Id Emitter::value_within(const Expr& whole, const Expr& operand) {
  const Id id = value(operand);
  mark_exactly(whole.constructor.file != 0 ? whole.constructor : whole.place);
  return id;
}

// A checker or a debugger must see only what the source runs.
bool Emitter::runs_unasked(const Expr& expr, int& budget) const {
  return debug_ ? expr.has_value() : can_speculate(expr, budget);
}

Id Emitter::evaluate(const Expr& expr) {
  if (is_in_memory(expr)) {
    if (!debug_) mark_line(expr.place);
    return load(reference(expr));
  }
  const auto operand = [&](size_t index) { return Typed{value(*expr.operands[index]), expr.operands[index]->type}; };
  const auto only_operand = [&] { return Typed{value_within(expr, *expr.operands[0]), expr.operands[0]->type}; };
  switch (expr.kind) {
    case ExprKind::variable: return parameter_values_.at(expr.variable);
    case ExprKind::string: return build_.add_string(expr.text);
    case ExprKind::unary: return unary(expr, only_operand().id);
    case ExprKind::convert: return convert(only_operand(), expr.type);
    case ExprKind::assign:
    case ExprKind::post_assign: return assignment(expr);
    case ExprKind::choice: return choice(expr);
    case ExprKind::construct: return construction(expr);
    case ExprKind::length: return array_length(expr);
    case ExprKind::nonuniform: {
      const Id given = only_operand().id;
      if (expr.type->has(holds_opaque)) return mark_nonuniform(given, expr.flags);
      return mark_nonuniform(build_.emit(OpCopyObject, build_.type_of(given), {given}), expr.flags);
    }
    case ExprKind::comma: return discard(*expr.operands[0]), operand(1).id;
    case ExprKind::call:
      if (expr.signature->built_in != nullptr) return built_in_call(expr);
      return expr.signature->function->qualifiers.instruction != nullptr ? instruction_call(expr) : call(expr);
    case ExprKind::binary: {
      if (expr.op == Operator::logical_and || expr.op == Operator::logical_or) return short_circuit(expr);
      const Typed left = operand(0);
      const Typed right = operand(1);
      mark_line(expr.place);
      return binary(expr, left, right);
    }
    default: return part_value(expr);
  }
}

Id Emitter::part_value(const Expr& expr) {
  const Typed whole = {value_within(expr, *expr.operands[0]), expr.operands[0]->type};
  if (expr.kind == ExprKind::field) return extract(whole, expr.member);
  if (expr.kind == ExprKind::index) {
    const Expr& index = *expr.operands[1];
    return index.is_known() ? extract(whole, index.value[0])
                            : operation(OpVectorExtractDynamic, expr.type, {whole.id, value_within(expr, index)});
  }
  if (expr.type->is_scalar()) return extract(whole, expr.swizzle[0]);
  Operands operands = {whole.id, whole.id};
  for (size_t index = 0; index < expr.type->rows; ++index) operands.add(expr.swizzle[index]);
  return operation(OpVectorShuffle, expr.type, operands);
}

Id Emitter::assignment(const Expr& expr) {
  if (!debug_) mark_line(expr.place);
  const Reference target = reference(*expr.operands[0]);
  Id result = value(*expr.operands[1]);
  if (!debug_) mark_line(expr.place);
  const Id old = expr.op != Operator::none ? load(target) : Id::none;
  if (old != Id::none) {
    mark_exactly(expr.place);
    result = binary(expr, {old, expr.type}, {result, expr.operands[1]->type});
  }
  store(target, result);
  return expr.kind == ExprKind::post_assign ? old : result;
}

Id Emitter::choice(const Expr& expr) {
  const Typed condition = {value_within(expr, *expr.operands[0]), expr.operands[0]->type};
  int budget = speculation_budget;
  const bool is_plain = expr.type->is_scalar() || expr.type->is_vector();
  if (is_plain && runs_unasked(*expr.operands[1], budget) && runs_unasked(*expr.operands[2], budget)) {
    const Id if_true = value(*expr.operands[1]);
    return select(condition, {if_true, expr.type}, value_within(expr, *expr.operands[2]));
  }
  std::array<Id, 2> sides = {};
  const spirv::BranchEnds ends = build_.if_(
      condition.id, [&] { sides[0] = value(*expr.operands[1]); }, [&] { sides[1] = value(*expr.operands[2]); });
  if (expr.type->is(Kind::none)) return Id::none;
  return mark_nonuniform(build_.phi(type_id(expr.type), {{sides[0], ends.if_true}, {sides[1], ends.if_false}}),
                         expr.flags);
}

Id Emitter::short_circuit(const Expr& expr) {
  const Id left = value_within(expr, *expr.operands[0]);
  int budget = speculation_budget;
  if (runs_unasked(*expr.operands[1], budget))
    return comparison(expr.op, {left, expr.type}, value_within(expr, *expr.operands[1]));
  Id right = Id::none;
  const Id goes_on = expr.op == Operator::logical_and ? left : operation(OpLogicalNot, expr.type, {left});
  const spirv::BranchEnds ends = build_.if_(goes_on, [&] { right = value(*expr.operands[1]); });
  return build_.phi(type_id(expr.type), {{right, ends.if_true}, {left, ends.if_false}});
}

// From a scalar, which goes on the diagonal, or from a matrix, around which the identity goes.
Id Emitter::matrix_construction(const Type* type, const Type* from, Id operand) {
  std::vector<Id> columns;
  for (uint32_t column = 0; column < type->columns; ++column) {
    const bool is_given = from->is_matrix() && column < from->columns;
    const Typed given = {is_given ? extract({operand, from}, column) : Id::none, from->part(0)};
    std::vector<Id> scalars;
    for (uint32_t row = 0; row < type->rows; ++row) {
      scalars.push_back(is_given && row < from->rows ? extract(given, row)
                        : from->is_scalar() && row == column
                            ? operand
                            : filled(numeric_type(type->scalar), row == column ? 1 : 0));
    }
    columns.push_back(compose(type->part(0), scalars));
  }
  return compose(type, columns);
}

Id Emitter::construction(const Expr& expr) {
  const Type* type = expr.type;
  const std::vector<Id> given = values_of(expr);
  if (type->is(Kind::combined))
    return has_sampler(*type) ? mark_nonuniform(operation(OpSampledImage, type, {given[0], given[1]}), expr.flags)
                              : given[0];
  if (!type->is(Kind::numeric)) return compose(type, given);
  const Type* first = expr.operands[0]->type;
  if (given.size() == 1 && type->is_matrix() && !first->is_vector()) return matrix_construction(type, first, given[0]);
  if (given.size() == 1 && first->is_scalar()) return spread({given[0], first}, type->rows);
  if (given.size() == type->columns &&
      std::ranges::all_of(expr.operands, [&](const Expr* each) { return each->type == type->part(0); }))
    return compose(type, given);

  std::vector<Id> scalars;
  for (size_t index = 0; index < given.size(); ++index) {
    const Type* from = expr.operands[index]->type;
    for (uint32_t column = 0; column < from->columns && scalars.size() < type->scalars; ++column) {
      const Typed part =
          from->is_matrix() ? Typed{extract({given[index], from}, column), from->part(0)} : Typed{given[index], from};
      for (uint32_t row = 0; row < from->rows && scalars.size() < type->scalars; ++row)
        scalars.push_back(extract(part, row));
    }
  }
  if (!type->is_matrix()) return compose(type, scalars);
  std::vector<Id> columns;
  for (auto start = scalars.begin(); start != scalars.end(); start += type->rows)
    columns.push_back(compose(type->part(0), {start, start + type->rows}));
  return compose(type, columns);
}

Id Emitter::array_length(const Expr& expr) {
  const Expr& array = *expr.operands[0];
  const Reference block = reference(*array.operands[0]);
  if (block.storage == spv::StorageClass::PhysicalStorageBuffer)
    report_.give_up(expr.place, "an array behind a reference has no length");
  const Type* count = numeric_type(Scalar::u32);
  mark_exactly(expr.place);
  return convert({operation(OpArrayLength, count, {pointer(block), array.member}), count}, expr.type);
}

Id Emitter::call(const Expr& expr) {
  struct Output {
    Reference argument;
    const Type* type;
    Reference copy;
  };
  Instance instance = {expr.signature->function, std::vector<spv::ImageFormat>(expr.operands.size())};
  std::vector<Id> arguments;
  std::vector<Output> outputs;
  for (size_t index = 0; index < expr.operands.size(); ++index) {
    const Expr& argument = *expr.operands[index];
    const Parameter& parameter = expr.signature->parameters[index];
    if (parameter.type->has(holds_opaque)) {
      const Reference place = reference(argument);
      instance.second[index] = place.representation.format;
      arguments.push_back(pointer(place));
    } else if (parameter.passing == Passing::out || parameter.passing == Passing::inout) {
      Output& output = outputs.emplace_back(Output{reference(argument), argument.type, temporary(parameter.type)});
      output.copy.named_at = output.argument.named_at;
      if (parameter.passing == Passing::inout) store(output.copy, load(output.argument));
      if (debug_) build_.name(output.copy.base, instance.first->parameters[index]->name);
      if (debug_ && parameter.passing == Passing::out) forget_last_turn(output.copy);
      arguments.push_back(output.copy.base);
    } else {
      arguments.push_back(value(argument));
    }
  }
  mark_line(expr.place);
  const Id result = build_.emit(OpFunctionCall, type_id(expr.type), Operands{function_id(instance)}.add_all(arguments));
  for (const auto& [argument, type, copy] : outputs) store(argument, convert({load(copy), copy.type}, type));
  return mark_nonuniform(result, expr.flags);
}

Id Emitter::instruction_call(const Expr& expr) {
  const SpirvInstruction& instruction = *expr.signature->function->qualifiers.instruction;
  meet(instruction);
  Operands operands =
      instruction.set.empty() ? Operands() : Operands{build_.import(instruction.set), instruction.opcode};
  for (size_t index = 0; index < expr.operands.size(); ++index) {
    const Expr& argument = *expr.operands[index];
    switch (expr.signature->parameters[index].passing) {
      case Passing::in: operands.add(value(argument)); break;
      case Passing::constant:
        operands.add(argument.type->is_scalar() ? to_bits(argument.type->scalar, argument.value[0]) : 0);
        break;
      default: operands.add(pointer(reference(argument)));
    }
  }
  mark_line(expr.place);
  if (!instruction.set.empty()) return build_.emit(OpExtInst, type_id(expr.type), operands);
  return operation(spv::Op{instruction.opcode}, expr.type, operands);
}

}  // namespace lanewise::glsl
