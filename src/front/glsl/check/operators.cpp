#include "front/glsl/check/conversions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/fold/fold.h"
#include "front/glsl/fold/scalars.h"

namespace lanewise::glsl {
namespace {

Operator binary_operator(std::string_view spelling) {
  auto op = Operator::add;
  while (spelling_of(op) != spelling) op = static_cast<Operator>(static_cast<int>(op) + 1);
  return op;
}

// Converts whichever of two numbers converts to the other's scalar type.
bool balance(Context& context, Expr*& left, Expr*& right) {
  if (!left->type->is(Kind::numeric) || !right->type->is(Kind::numeric)) return left->type == right->type;
  const Scalar common = std::max(left->type->scalar, right->type->scalar);
  if (!converts(context, left->type->scalar, common) || !converts(context, right->type->scalar, common)) return false;
  left = cast(context, left, common);
  right = cast(context, right, common);
  return true;
}

const Type* arithmetic_type(Operator op, const Type& left, const Type& right) {
  if (is_linear_product(op, left, right)) {
    if (left.is_vector()) return left.rows == right.rows ? numeric_type(left.scalar, right.columns) : nullptr;
    return left.columns == right.rows ? numeric_type(left.scalar, left.rows, right.columns) : nullptr;
  }
  return left.is_scalar() ? &right : right.is_scalar() || &left == &right ? &left : nullptr;
}

const Type* reference_arithmetic_type(Context& context, Operator op, Place place, Expr*& left, Expr*& right) {
  const Type* reference = (left->type->is(Kind::reference) ? left : right)->type;
  Expr*& other = left->type->is(Kind::reference) ? right : left;
  const bool is_difference = op == Operator::subtract && left->type == right->type;
  const bool moves = other->type->is_scalar() && other->type->is_integral() &&
                     (op == Operator::add || (op == Operator::subtract && &other == &right));
  const Type* block = reference->structure->type;
  if ((!is_difference && !moves) || block == nullptr || block->has(holds_unsized_array)) return nullptr;
  context.require(place, only_with(Extension::EXT_buffer_reference2), "arithmetic on a reference");
  other = cast(context, other, Scalar::i64);
  return is_difference ? numeric_type(Scalar::i64) : reference;
}

// Converts the operands. Null if the operator does not take them.
const Type* binary_type(Context& context, Operator op, Place place, Expr*& left, Expr*& right) {
  const Type* truth = numeric_type(Scalar::boolean);
  if (op >= Operator::logical_and) return left->type == truth && right->type == truth ? truth : nullptr;
  context.require_arithmetic(place, *left->type);
  context.require_arithmetic(place, *right->type);
  if (op == Operator::equal || op == Operator::not_equal) {
    const bool can_compare =
        !left->type->has(holds_opaque | holds_specialized_array | holds_reference) && !left->type->is(Kind::spirv);
    return can_compare && balance(context, left, right) && left->type == right->type ? truth : nullptr;
  }
  if (left->type->is(Kind::reference) || right->type->is(Kind::reference))
    return reference_arithmetic_type(context, op, place, left, right);
  if (op == Operator::shift_left || op == Operator::shift_right) {
    const bool fits = right->type->is_scalar() || right->type->rows == left->type->rows;
    return left->type->is_integral() && right->type->is_integral() && fits ? left->type : nullptr;
  }
  if (!left->type->is(Kind::numeric) || left->type->scalar == Scalar::boolean || !balance(context, left, right))
    return nullptr;
  if (op >= Operator::less) return left->type->is_scalar() && right->type->is_scalar() ? truth : nullptr;
  return op < Operator::modulo || left->type->is_integral() ? arithmetic_type(op, *left->type, *right->type) : nullptr;
}

Expr* refuse_operands(Context& context, const Token& op, const Type* left, const Type* right) {
  context.report.error(op.place, "{} cannot be applied to {} and {}", quoted(op), quoted(left), quoted(right));
  if (op.text.starts_with('%') && left->is(Kind::numeric) && is_float(left->scalar))
    context.report.note({}, "mod() takes floats");
  if (left == right && left->is_vector() && (op.is("<") || op.is(">") || op.is("<=") || op.is(">="))) {
    context.report.note({}, "lessThan() and its like compare vectors");
  }
  return context.invalid(op.place);
}

Expr* record_assignment(Context& context, ExprKind kind, Operator op, Place place, Expr* target, Expr* value) {
  Expr* assignment = context.make(kind, place, target->type, {target, value});
  assignment->op = op;
  if (target->variable != nullptr) target->variable->assignments.push_back(assignment);
  return assignment;
}

}  // namespace

Expr* make_unary(Context& context, const Token& op, Expr* operand) {
  operand = as_value(context, operand);
  if (operand->is_error()) return operand;
  const Type& type = *operand->type;
  const bool fits = op.is("!")   ? &type == numeric_type(Scalar::boolean)
                    : op.is("~") ? type.is_integral()
                                 : type.is(Kind::numeric) && type.scalar != Scalar::boolean;
  if (!fits) return context.fail(op.place, "{} cannot be applied to {}", quoted(op), quoted(&type));
  context.require_arithmetic(op.place, type);
  if (op.is("+")) return fold(context.unit, context.make(ExprKind::convert, op.place, &type, {operand}));
  Expr* result = context.make(ExprKind::unary, op.place, &type, {operand});
  result->op = op.is("!") ? Operator::logical_not : op.is("~") ? Operator::complement : Operator::negate;
  result->flags = operand->flags & flag::nonuniform;
  result = fold(context.unit, result);
  if (operand->as_written) result->as_written = -*operand->as_written;
  return result;
}

Expr* make_step(Context& context, const Token& op, Expr* target, bool is_prefix) {
  if (as_value(context, target)->is_error() || !check_writable(context, *target)) return context.invalid(op.place);
  const Type& type = *target->type;
  if (!type.is(Kind::numeric) || type.scalar == Scalar::boolean)
    return context.fail(op.place, "{} cannot be applied to {}", quoted(op), quoted(&type));
  context.require_arithmetic(op.place, type);
  Expr* one = context.constant(op.place, numeric_type(type.scalar), {convert_scalar(1, Scalar::u32, type.scalar)});
  return record_assignment(context, is_prefix ? ExprKind::assign : ExprKind::post_assign,
                           op.is("++") ? Operator::add : Operator::subtract, op.place, target, one);
}

Expr* make_binary(Context& context, const Token& op, Expr* left, Expr* right) {
  left = as_value(context, left);
  right = as_value(context, right);
  if (left->is_error() || right->is_error()) return context.invalid(op.place);
  const std::pair as_written = {left->type, right->type};
  const Flags flags = (left->flags | right->flags) & flag::nonuniform;
  const Operator which = binary_operator(op.text);
  const Type* type = binary_type(context, which, op.place, left, right);
  if (type == nullptr) return refuse_operands(context, op, as_written.first, as_written.second);
  Expr* result = context.make(ExprKind::binary, op.place, type, {left, right});
  result->op = which;
  result->flags = flags;
  return fold(context.unit, result);
}

Expr* make_assignment(Context& context, const Token& op, Expr* target, Expr* value) {
  if (!check_writable(context, *target)) return context.invalid(op.place);
  if (op.is("=")) {
    value = as_type(context, value, target->type, "in an assignment");
    if (!target->type->is(Kind::numeric)) context.require_arithmetic(op.place, *target->type);
    return value->is_error() ? value
                             : record_assignment(context, ExprKind::assign, Operator::none, op.place, target, value);
  }
  target->flags &= ~flag::writeonly;  // other compilers let these pass
  Expr* left = as_value(context, target);
  value = as_value(context, value);
  if (left->is_error() || value->is_error()) return context.invalid(op.place);
  const Type* as_written = value->type;
  const Operator which = binary_operator(op.text.substr(0, op.text.size() - 1));
  if (binary_type(context, which, op.place, left, value) != target->type)
    return refuse_operands(context, op, target->type, as_written);
  return record_assignment(context, ExprKind::assign, which, op.place, target, value);
}

Expr* make_initialization(Context& context, Variable& variable, Expr* value) {
  Expr* target = context.make(ExprKind::variable, variable.place, variable.type);
  target->variable = &variable;
  target->flags = variable.qualifiers.flags;
  return record_assignment(context, ExprKind::assign, Operator::none, variable.place, target, value);
}

Expr* make_choice(Context& context, Place place, Expr* condition, Expr* if_true, Expr* if_false) {
  condition = as_condition(context, condition);
  if (!if_true->type->is(Kind::none) || !if_false->type->is(Kind::none)) {
    if_true = as_value(context, if_true);
    if_false = as_value(context, if_false);
  }
  if (condition->is_error() || if_true->is_error() || if_false->is_error()) return context.invalid(place);
  const std::pair as_written = {if_true->type, if_false->type};
  if (!balance(context, if_true, if_false) || if_true->type != if_false->type || if_true->type->has(holds_opaque)) {
    return context.fail(place, "'?:' cannot choose between {} and {}", quoted(as_written.first),
                        quoted(as_written.second));
  }
  context.require_arithmetic(place, *if_true->type);
  Expr* choice = context.make(ExprKind::choice, place, if_true->type, {condition, if_true, if_false});
  choice->flags = (condition->flags | if_true->flags | if_false->flags) & flag::nonuniform;
  return fold(context.unit, choice);
}

Expr* make_sequence(Context& context, Place place, Expr* first, Expr* second) {
  if (!second->type->is(Kind::none) && !second->type->is(Kind::string)) second = as_value(context, second);
  if (second->type->has(holds_opaque)) return context.fail(place, "',' cannot give {}", quoted(second->type));
  return first->is_error() ? first : context.make(ExprKind::comma, place, second->type, {first, second});
}

}  // namespace lanewise::glsl
