// Constructors, and the initialisers in braces that stand for them.
#include <algorithm>

#include "base/limits.h"
#include "front/glsl/check/conversions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/fold/fold.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {
namespace {

// `declared`, with the lengths that it leaves out taken from `actual`.
const Type* with_lengths_of(Context& context, const Type* declared, const Type* actual) {
  if (!declared->is(Kind::array) || !actual->is(Kind::array) || !declared->has(holds_unsized_array)) return declared;
  const Type* sized = declared->is_unsized() ? actual : declared;
  return context.unit.types.array(with_lengths_of(context, declared->element, actual->element), sized->length,
                                  sized->specialized_length);
}

Expr* aggregate(Context& context, Place place, const Type* type, Arguments parts) {
  if (type->has(holds_opaque)) return context.fail(place, "{} cannot be constructed, as it is opaque", quoted(type));
  if (type->specialized_length != nullptr)
    return context.fail(place, "an array whose length can be specialised cannot be listed");
  if (!type->is_unsized() && parts.size() != type->part_count()) {
    return context.fail(place, "{} has {} parts, but {} {} given", quoted(type), type->part_count(), parts.size(),
                        parts.size() == 1 ? "is" : "are");
  }
  if (parts.size() > limits::composite_parts)
    return context.fail(place, "this has more parts than the limit of {}", limits::composite_parts);
  context.require_arithmetic(place, *type);
  for (uint32_t index = 0; index < parts.size(); ++index) {
    parts[index] = as_initializer(context, parts[index], type->part(index));
    if (parts[index]->is_error()) return parts[index];
    if (type->is(Kind::array) && index == 0) type = context.unit.types.array(parts[0]->type, parts.size());
  }
  return fold(context.unit, context.make(ExprKind::construct, place, type, std::move(parts)));
}

Expr* cast_for(Context& context, Place constructor, Expr* argument, Scalar scalar) {
  Expr* converted = cast(context, argument, scalar);
  if (converted != argument) converted->constructor = constructor;
  return converted;
}

Expr* numbers(Context& context, Place place, const Type* type, Arguments arguments) {
  uint64_t given = 0;
  for (const Expr* argument : arguments) {
    const Type& from = *argument->type;
    if (!from.is(Kind::numeric))
      return context.fail(argument->place, "{} cannot be made from {}", quoted(type), quoted(&from));
    if (given >= type->scalars)
      return context.fail(argument->place, "{} has all its components before this argument", quoted(type));
    if (from.is_matrix() && type->is_matrix() && arguments.size() > 1) {
      return context.fail(argument->place, "a matrix that is made from a matrix takes no other argument");
    }
    given += from.scalars;
  }
  const Type& first = *arguments[0]->type;
  if (given < type->scalars && given != 1 && !(first.is_matrix() && type->is_matrix())) {
    return context.fail(place, "{} has {} components, but only {} are given", quoted(type), type->scalars, given);
  }

  if (arguments.size() == 1 && first.with_scalar(type->scalar) == type) {
    return &first == type ? fold(context.unit, context.make(ExprKind::convert, place, type, std::move(arguments)))
                          : cast_for(context, place, arguments[0], type->scalar);
  }
  if (!context.language.allows(arithmetic_gate(type->scalar))) {
    return cast(context, numbers(context, place, type->with_scalar(widened(type->scalar)), std::move(arguments)),
                type->scalar);
  }

  // There are matrices only of floats, so one that gives integers does so column by column.
  for (Expr*& argument : arguments) {
    if (argument->type->is_matrix() && !is_float(type->scalar)) {
      const Type* floats = numeric_type(argument->type->scalar, type->rows);
      argument = fold(context.unit, context.make(ExprKind::construct, place, floats, {argument}));
    }
    argument = cast_for(context, place, argument, type->scalar);
  }
  return fold(context.unit, context.make(ExprKind::construct, place, type, std::move(arguments)));
}

Expr* combined_sampler(Context& context, Place place, const Type* type, Arguments arguments) {
  ImageShape shape = type->image;
  shape.is_shadow = false;
  const Type* texture = context.unit.types.opaque(Kind::texture, type->scalar, shape);
  if (arguments.size() != 2 || arguments[0]->type != texture || !arguments[1]->type->is(Kind::sampler)) {
    return context.fail(place, "{} is made of a {} and a 'sampler'", quoted(type), quoted(texture));
  }
  const Flags flags = (arguments[0]->flags | arguments[1]->flags) & flag::nonuniform;
  Expr* combined = context.make(ExprKind::construct, place, type, std::move(arguments));
  combined->flags = flags;
  return combined;
}

// As in `uint64_t(Node(0ul) + 1)`, which is how a shader learns a block's size.
std::optional<uint64_t> known_address(Context& context, const Expr& expr) {
  if (expr.is_known()) return expr.value[0] | (expr.value.size() > 1 ? expr.value[1] << 32 : 0);
  if (expr.kind == ExprKind::convert && expr.type->is(Kind::reference))
    return known_address(context, *expr.operands[0]);
  if (expr.kind == ExprKind::choice && expr.operands[0]->is_known()) {
    return known_address(context, *expr.operands[expr.operands[0]->value[0] != 0 ? 1 : 2]);
  }
  if (expr.kind != ExprKind::binary || !expr.type->is(Kind::reference)) return std::nullopt;
  const size_t first = expr.operands[0]->type == expr.type ? 0 : 1;
  const std::optional<uint64_t> start = known_address(context, *expr.operands[first]);
  const Expr& steps = *expr.operands[1 - first];
  if (!start || !steps.is_known()) return std::nullopt;
  const uint64_t bytes = steps.value[0] * context.layout.reference_stride(*expr.type->structure);
  return expr.op == Operator::add ? *start + bytes : *start - bytes;
}

Expr* address_conversion(Context& context, Place place, const Type* type, Arguments arguments) {
  const Type* other = type->is(Kind::reference) ? arguments[0]->type : type;
  const bool is_pair = other == numeric_type(Scalar::u32, 2);
  if (arguments.size() > 1 || (!other->is(Kind::reference) && other != numeric_type(Scalar::u64) && !is_pair)) {
    return context.fail(place, "a reference converts only to and from another, a 'uint64_t' or a 'uvec2'");
  }
  if (is_pair) context.require(place, only_with(Extension::EXT_buffer_reference_uvec2), "a reference as a 'uvec2'");
  const std::optional<uint64_t> address = type->is_scalar() ? known_address(context, *arguments[0]) : std::nullopt;
  return address ? context.constant(place, type, {*address})
                 : context.make(ExprKind::convert, place, type, std::move(arguments));
}

Expr* null_initializer(Context& context, Place place, const Type* type) {
  context.require(place, only_with(Extension::EXT_null_initializer), "'{}'");
  if (type->has(holds_unsized_array | holds_opaque | holds_reference))
    return context.fail(place, "{} cannot be given '{{}}'", quoted(type));
  const bool can_spell_out =
      !type->has(holds_specialized_array) && type->scalars <= limits::composite_parts && !type->is(Kind::spirv);
  Expr* zero = can_spell_out ? context.constant(place, type, std::vector<uint64_t>(type->scalars))
                             : context.make(ExprKind::zero, place, type);
  zero->kind = ExprKind::zero;
  zero->constness = can_spell_out ? Constness::known : Constness::derived;
  return zero;
}

}  // namespace

Expr* make_constructor(Context& context, Place place, const Type* type, Arguments arguments) {
  for (Expr*& argument : arguments) argument = as_value(context, argument);
  if (type->is(Kind::error) || std::ranges::any_of(arguments, &Expr::is_error)) return context.invalid(place);
  if (arguments.empty()) return context.fail(place, "a constructor of {} needs arguments", quoted(type));
  if (type->is(Kind::array) || type->is(Kind::structure)) return aggregate(context, place, type, std::move(arguments));
  if (type->is(Kind::combined)) return combined_sampler(context, place, type, std::move(arguments));
  if (type->is(Kind::reference) || arguments[0]->type->is(Kind::reference))
    return address_conversion(context, place, type, std::move(arguments));
  if (!type->is(Kind::numeric)) return context.fail(place, "{} cannot be constructed", quoted(type));
  const bool is_nonuniform =
      std::ranges::any_of(arguments, [](const Expr* each) { return (each->flags & flag::nonuniform) != 0; });
  Expr* made = numbers(context, place, type, std::move(arguments));
  made->flags |= is_nonuniform ? flag::nonuniform : 0;
  return made;
}

Expr* make_nonuniform(Context& context, Place place, const Arguments& arguments) {
  if (arguments.size() != 1) return context.fail(place, "'nonuniformEXT' takes one argument");
  Expr* value = as_value(context, arguments[0]);
  Expr* marked = context.make(ExprKind::nonuniform, place, value->type, {value});
  marked->variable = value->type->has(holds_opaque) ? value->variable : nullptr;
  marked->flags = flag::nonuniform | (value->flags & flag::memory);
  return marked;
}

Expr* as_initializer(Context& context, Expr* value, const Type* type) {
  if (value->kind != ExprKind::list)
    return as_type(context, value, with_lengths_of(context, type, value->type), "in an initialiser");
  if (type->is(Kind::error)) return context.invalid(value->place);
  if (value->operands.empty()) return null_initializer(context, value->place, type);
  if (!type->is(Kind::array) && !type->is(Kind::structure) && !type->is_vector() && !type->is_matrix()) {
    return context.fail(value->place, "{} has no parts to list in braces", quoted(type));
  }
  for (const Expr* part : value->operands) {
    if (part->kind == ExprKind::list && part->operands.empty())
      return context.fail(part->place, "'{{}}' can only be a whole initialiser");
  }
  return aggregate(context, value->place, type, value->operands);
}

}  // namespace lanewise::glsl
