#include "front/glsl/fold/fold.h"

#include <algorithm>

#include "base/limits.h"
#include "front/glsl/fold/scalars.h"

namespace lanewise::glsl {
namespace {

using Scalars = std::vector<uint64_t>;

bool are_equal(const Type& type, Values a, Values b) {
  if (type.is(Kind::numeric)) {
    return std::ranges::equal(a, b,
                              [&](uint64_t x, uint64_t y) { return apply(Operator::equal, type.scalar, x, y) != 0; });
  }
  for (uint64_t index = 0, first = 0; index < type.part_count(); first += type.part(index++)->scalars) {
    const Type& part = *type.part(index);
    if (!are_equal(part, a.subspan(first, part.scalars), b.subspan(first, part.scalars))) return false;
  }
  return true;
}

Scalars linear_product(const Expr& left, const Expr& right) {
  const Scalar scalar = left.type->scalar;
  const uint32_t rows = left.type->is_matrix() ? left.type->rows : 1;
  const uint32_t terms = right.type->rows;
  Scalars product;
  for (uint32_t column = 0; column < right.type->columns; ++column) {
    for (uint32_t row = 0; row < rows; ++row) {
      double sum = -0.0;
      for (uint32_t term = 0; term < terms; ++term)
        sum += as_real(left.value[term * rows + row]) * as_real(right.value[column * terms + term]);
      product.push_back(from_real(scalar, sum));
    }
  }
  return product;
}

Scalars operate(const Expr& expr) {
  const Expr& left = *expr.operands.front();
  const Expr& right = *expr.operands.back();
  if (expr.op == Operator::equal || expr.op == Operator::not_equal) {
    return {are_equal(*left.type, left.value, right.value) == (expr.op == Operator::equal)};
  }
  if (is_linear_product(expr.op, *left.type, *right.type)) return linear_product(left, right);
  Scalars results;
  for (size_t index = 0; index < expr.type->scalars; ++index) {
    results.push_back(apply(expr.op, left.type->scalar, left.value[index % left.value.size()],
                            right.value[index % right.value.size()]));
  }
  return results;
}

Scalars construct(const Expr& expr) {
  const Type& type = *expr.type;
  const Expr& first = *expr.operands[0];
  Scalars scalars;
  const bool is_alone = expr.operands.size() == 1;
  if (type.is_matrix() && is_alone && !first.type->is_vector()) {
    const Type& from = *first.type;
    for (uint32_t column = 0; column < type.columns; ++column) {
      for (uint32_t row = 0; row < type.rows; ++row) {
        const bool is_inside = from.is_matrix() && column < from.columns && row < from.rows;
        const uint64_t diagonal = from.is_matrix() ? from_real(type.scalar, 1) : first.value[0];
        scalars.push_back(is_inside ? first.value[column * from.rows + row] : row == column ? diagonal : 0);
      }
    }
    return scalars;
  }
  for (const Expr* operand : expr.operands) scalars.insert(scalars.end(), operand->value.begin(), operand->value.end());
  scalars.resize(type.scalars, first.value[0]);
  return scalars;
}

std::optional<Scalars> compute(const Expr& expr) {
  Scalars scalars;
  switch (expr.kind) {
    case ExprKind::unary:
    case ExprKind::binary: return operate(expr);
    case ExprKind::construct: return construct(expr);
    case ExprKind::call: return fold_call(expr);
    case ExprKind::swizzle:
      for (size_t index = 0; index < expr.type->rows; ++index)
        scalars.push_back(expr.operands[0]->value[expr.swizzle[index]]);
      return scalars;
    case ExprKind::convert:
      for (const uint64_t value : expr.operands[0]->value) {
        scalars.push_back(convert_scalar(value, expr.operands[0]->type->scalar, expr.type->scalar));
      }
      return scalars;
    default: return std::nullopt;
  }
}

// A part of an operand, which needs no copy.
std::optional<Values> select_part(const Expr& expr) {
  const Expr& whole = *expr.operands[0];
  if (expr.kind == ExprKind::choice) return expr.operands[whole.value[0] != 0 ? 1 : 2]->value;
  if (expr.kind != ExprKind::index && expr.kind != ExprKind::field) return std::nullopt;
  const uint64_t index = expr.kind == ExprKind::index ? expr.operands[1]->value[0] : expr.member;
  return whole.value.subspan(whole.type->first_scalar_of(index < whole.type->part_count() ? index : 0),
                             expr.type->scalars);
}

// Whether SPIR-V can do it to specialisation constants.
bool can_specialize(const Expr& expr) {
  const Type& operand = *expr.operands.front()->type;
  switch (expr.kind) {
    case ExprKind::unary:
    case ExprKind::binary: return operand.is(Kind::numeric) && !is_float(operand.scalar);
    case ExprKind::convert: return is_float(operand.scalar) == is_float(expr.type->scalar) && !operand.is_matrix();
    case ExprKind::choice: return expr.type->is_scalar() || expr.type->is_vector();
    case ExprKind::index: return expr.operands[1]->is_known();
    case ExprKind::call: return false;
    default: return true;
  }
}

}  // namespace

Expr* fold(Unit& unit, Expr* expr) {
  const bool has_no_scalars = expr->type->has(holds_opaque | holds_reference) || expr->type->is(Kind::spirv);
  if (expr->operands.empty() || has_no_scalars || (expr->kind == ExprKind::call && !is_pure(*expr->signature)))
    return expr;
  Constness least = Constness::known;
  for (const Expr* operand : expr->operands) least = std::min(least, operand->constness);
  if (least == Constness::none) return expr;

  expr->constness = Constness::derived;
  if (least == Constness::derived || (least == Constness::specialized && !can_specialize(*expr))) return expr;
  if (expr->type->scalars > limits::constant_scalars) return expr;
  if (const std::optional<Values> part = select_part(*expr)) {
    expr->value = *part;
  } else if (std::optional<Scalars> scalars = compute(*expr)) {
    expr->value = unit.values.emplace_back(std::move(*scalars));
  } else {
    return expr;
  }
  expr->constness = least;
  if (least == Constness::known)
    *expr = {.constness = least, .place = expr->place, .type = expr->type, .value = expr->value};
  return expr;
}

}  // namespace lanewise::glsl
