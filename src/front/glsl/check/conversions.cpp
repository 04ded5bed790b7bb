#include "front/glsl/check/conversions.h"

#include "front/glsl/fold/fold.h"
#include "front/glsl/fold/scalars.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {
namespace {

bool has_implicit_conversions(const Language& language) {
  if (!language.is_es || language.has(Extension::EXT_shader_implicit_conversions)) return true;
  return language.allows(gates::float16) || language.allows(gates::int16) || language.allows(gates::int8) ||
         language.allows(gates::int64) || language.has(Extension::EXT_shader_explicit_arithmetic_types_int32);
}

std::string subject_of(const Expr& expr) {
  if (expr.kind == ExprKind::field)
    return fmt::format("'{}'", expr.operands[0]->type->structure->members[expr.member].name);
  if (expr.is_part()) return subject_of(*expr.operands[0]);
  return expr.variable != nullptr ? fmt::format("'{}'", expr.variable->name) : "this";
}

// Null unless it lies behind a reference.
const Structure* block_behind(const Expr& expr) {
  if (expr.is_part()) return block_behind(*expr.operands[0]);
  return expr.kind == ExprKind::dereference ? expr.type->structure : nullptr;
}

std::string_view why_not_writable(const Expr& expr) {
  if (expr.kind == ExprKind::swizzle) {
    for (size_t index = 1; index < expr.type->rows; ++index) {
      if (std::count(expr.swizzle.begin(), expr.swizzle.begin() + index, expr.swizzle[index]) > 0)
        return "the swizzle repeats a component";
    }
  }
  if (expr.constness != Constness::none || (expr.flags & flag::constant) != 0) return "it is a constant";
  if ((expr.flags & flag::readonly) != 0 && block_behind(expr) == nullptr) return "it is readonly";
  if (expr.is_part()) return why_not_writable(*expr.operands[0]);
  if (expr.kind != ExprKind::variable && expr.kind != ExprKind::dereference) return "it is not a variable";
  return expr.storage == Storage::uniform ? "it is a uniform" : expr.storage == Storage::in ? "it is an input" : "";
}

}  // namespace

bool converts(const Context& context, Scalar from, Scalar to) {
  const Language& language = context.language;
  if (from == to) return true;
  if (from == Scalar::boolean || from > to || !has_implicit_conversions(language)) return false;
  if (!language.allows(arithmetic_gate(from)) || !language.allows(arithmetic_gate(to))) return false;
  if (from == Scalar::i32 && to == Scalar::u32 && !language.is_es) return language.allows(gates::shader5);
  return !is_float(to) || bits_of(from) <= bits_of(to);
}

bool converts(const Context& context, const Type& from, const Type& to) {
  if (&from == &to) return true;
  if (from.is(Kind::sampler)) return to.is(Kind::sampler);
  return from.is(Kind::numeric) && from.with_scalar(to.scalar) == &to && converts(context, from.scalar, to.scalar);
}

Expr* cast(Context& context, Expr* expr, Scalar to) {
  if (!expr->type->is(Kind::numeric) || expr->type->scalar == to) return expr;
  if (expr->as_written && to == Scalar::f64) {
    return context.constant(expr->place, numeric_type(to), {from_real(to, *expr->as_written)});
  }
  return fold(context.unit, context.make(ExprKind::convert, expr->place, expr->type->with_scalar(to), {expr}));
}

Expr* as_value(Context& context, Expr* expr) {
  const Type& type = *expr->type;
  if (type.is(Kind::none)) return context.fail(expr->place, "this has no value, as its type is 'void'");
  if (type.is(Kind::string)) return context.fail(expr->place, "a string can only be the format of debugPrintfEXT");
  if (type.is_opaque() || expr->is_error()) return expr;
  if ((expr->flags & flag::writeonly) != 0)
    return context.fail(expr->place, "{} cannot be read, as it is writeonly", subject_of(*expr));
  if ((expr->flags & flag::explicit_vertex) != 0) {
    return context.fail(expr->place, "{} can be read only by interpolateAtVertexAMD", subject_of(*expr));
  }
  if (type.has(holds_unsized_array))
    return context.fail(expr->place, "{} cannot be used whole, as it has no stated length", subject_of(*expr));
  const Type& element = *type.without_arrays();
  if (element.is(Kind::structure) && element.structure->is_block) {
    return context.fail(expr->place, "{} is a block, so only its members are values", subject_of(*expr));
  }
  return expr;
}

Expr* as_type(Context& context, Expr* expr, const Type* type, std::string_view purpose) {
  expr = as_value(context, expr);
  if (expr->is_error() || type->is(Kind::error)) return context.invalid(expr->place);
  if (converts(context, *expr->type, *type)) return cast(context, expr, type->scalar);
  context.report.error(expr->place, "cannot convert {} to {} {}", quoted(expr->type), quoted(type), purpose);
  if (expr->type->is(Kind::numeric) && expr->type->with_scalar(type->scalar) == type) {
    context.report.note({}, "{}(...) converts it explicitly", name_of(*type));
  }
  return context.invalid(expr->place);
}

Expr* as_condition(Context& context, Expr* expr) {
  return as_type(context, expr, numeric_type(Scalar::boolean), "for a condition");
}

std::optional<uint32_t> as_count(Context& context, Expr* expr, std::string_view what) {
  if (expr->is_error()) return std::nullopt;
  if (!expr->is_known() || !expr->type->is_scalar() || !expr->type->is_integral()) {
    context.report.error(expr->place, "{} must be a constant integer", what);
  } else if (expr->value[0] > INT32_MAX) {
    const bool is_negative = is_signed(expr->type->scalar) && static_cast<int64_t>(expr->value[0]) < 0;
    context.report.error(expr->place, "{} {}", what, is_negative ? "cannot be negative" : "is too large");
  } else {
    return expr->value[0];
  }
  return std::nullopt;
}

bool check_writable(Context& context, const Expr& expr) {
  if (expr.is_error()) return false;
  const std::string_view reason = expr.type->has(holds_opaque) ? "it is opaque" : why_not_writable(expr);
  if (!reason.empty()) context.report.error(expr.place, "{} cannot be changed, as {}", subject_of(expr), reason);
  if (expr.variable != nullptr) expr.variable->is_written = true;
  // Other compilers overlook `readonly` there, and shaders count on it.
  if (const Structure* block = block_behind(expr)) context.unit.written_references.insert(block);
  return reason.empty();
}

}  // namespace lanewise::glsl
