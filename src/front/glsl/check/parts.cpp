// Elements, members, swizzles and lengths.
#include <algorithm>

#include "front/glsl/builtins/variables.h"
#include "front/glsl/check/conversions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/fold/fold.h"

namespace lanewise::glsl {
namespace {

Expr* make_part(Context& context, ExprKind kind, Place place, const Type* type, Arguments operands) {
  const Expr& whole = *operands[0];
  Expr* part = context.make(kind, place, type, std::move(operands));
  part->variable = whole.variable;
  part->storage = whole.storage;
  part->flags = whole.flags;
  return part;
}

uint64_t longest_implicit_length(const Expr& array) {
  return array.variable != nullptr && array.variable->built_in ? built_in_limit("gl_MaxClipDistances") : INT32_MAX;
}

bool check_known_index(Context& context, const Expr& whole, const Expr& index) {
  const Type& type = *whole.type;
  const uint64_t length = type.is_unsized() ? longest_implicit_length(whole) : type.part_count();
  // Only the user who specialises an array knows its length.
  const uint64_t bound =
      type.specialized_length != nullptr && type.specialized_length->kind != ExprKind::variable ? INT32_MAX : length;
  if (index.value[0] >= bound) {
    context.report.error(
        index.place, "the index {} is outside {}{}", static_cast<int64_t>(index.value[0]), quoted(&type),
        type.is(Kind::array) && type.is_unsized() ? "" : fmt::format(", which ends at {}", length - 1));
    return false;
  }
  if (type.sizing == Sizing::implicit) type.length = std::max<uint32_t>(type.length, index.value[0] + 1);
  return true;
}

bool check_varying_index(Context& context, const Expr& whole, const Expr& index) {
  const bool is_descriptor =
      whole.kind == ExprKind::variable && (whole.storage == Storage::uniform || whole.storage == Storage::buffer);
  if (whole.type->sizing == Sizing::implicit && is_descriptor) {
    context.require(index.place, only_with(Extension::EXT_nonuniform_qualifier),
                    "a variable index into descriptors with no stated length");
    whole.type->sizing = Sizing::runtime;
  } else if (whole.type->sizing == Sizing::implicit) {
    context.report.error(index.place, "an array with no stated length takes only constant indices");
    return false;
  } else if (context.language.is_es && is_descriptor && whole.type->is(Kind::array) &&
             whole.storage == Storage::uniform && !index.has_value()) {
    context.require(index.place, gates::late_shader5, "a variable index into uniforms");
  }
  return true;
}

Expr* make_swizzle(Context& context, Expr* whole, const Token& name) {
  if (whole->type->is_scalar()) context.require(name.place, gates::pack420, "a swizzle of a scalar");
  if (name.text.size() > 4)
    return context.fail(name.place, "the swizzle {} has more than four components", quoted(name));
  constexpr std::string_view letters = "xyzwrgbastpq";
  std::array<uint8_t, 4> picks = {};
  for (size_t index = 0; index < name.text.size(); ++index) {
    const size_t found = letters.find(name.text[index]);
    if (found == std::string_view::npos || found % 4 >= whole->type->rows) {
      return context.fail(name.place, "{} has no component '{}'", quoted(whole->type), name.text[index]);
    }
    if (found / 4 != letters.find(name.text[0]) / 4)
      return context.fail(name.place, "the swizzle {} mixes xyzw, rgba and stpq", quoted(name));
    picks[index] = found % 4;
  }
  const Type* type = numeric_type(whole->type->scalar, name.text.size());
  if (whole->type->is_scalar()) return type->is_scalar() ? whole : make_constructor(context, name.place, type, {whole});
  Expr* swizzle = make_part(context, ExprKind::swizzle, name.place, type, {whole});
  swizzle->swizzle = picks;
  return fold(context.unit, swizzle);
}

Expr* dereference(Context& context, Expr* reference, Place place) {
  const Structure& block = *reference->type->structure;
  if (block.type == nullptr)
    return context.fail(place, "{} is declared but has no members yet", quoted(reference->type));
  if (as_value(context, reference)->is_error()) return context.invalid(place);
  Expr* pointee = context.make(ExprKind::dereference, place, block.type, {reference});
  pointee->storage = Storage::buffer;
  pointee->flags = block.qualifiers.flags & flag::memory;
  return pointee;
}

}  // namespace

Expr* make_index(Context& context, Expr* whole, Expr* index, Place place) {
  index = as_value(context, index);
  if (whole->is_error() || index->is_error()) return context.invalid(place);
  const Type& type = *whole->type;
  if (!index->type->is_scalar() || !index->type->is_integral()) {
    return context.fail(index->place, "an index must be an integer, and this is {}", quoted(index->type));
  }
  if (type.is(Kind::reference)) return make_binary(context, {"+", place}, whole, index);
  if (!type.is(Kind::array) && !type.is_vector() && !type.is_matrix())
    return context.fail(place, "{} has no elements", quoted(&type));
  if (!(index->is_known() ? check_known_index : check_varying_index)(context, *whole, *index))
    return context.invalid(place);
  // SPIR-V takes an index to have a sign.
  if (bits_of(index->type->scalar) < 32) index = cast(context, index, Scalar::i32);
  Expr* element = make_part(context, ExprKind::index, place, type.part(0), {whole, index});
  element->flags |= index->flags & flag::nonuniform;
  return fold(context.unit, element);
}

Expr* make_member(Context& context, Expr* whole, uint32_t member, Place place) {
  const Variable& declaration = whole->type->structure->members[member];
  Expr* field = make_part(context, ExprKind::field, place, declaration.type, {whole});
  field->member = member;
  field->flags |= declaration.qualifiers.flags;
  return fold(context.unit, field);
}

Expr* make_field(Context& context, Expr* whole, const Token& name) {
  if (whole->type->is(Kind::reference)) whole = dereference(context, whole, name.place);
  if (whole->is_error()) return whole;
  if (whole->type->is_scalar() || whole->type->is_vector()) return make_swizzle(context, whole, name);
  if (!whole->type->is(Kind::structure)) return context.fail(name.place, "{} has no members", quoted(whole->type));
  const Structure& structure = *whole->type->structure;
  const auto member = std::ranges::find(structure.members, name.text, &Variable::name);
  if (member != structure.members.end())
    return make_member(context, whole, member - structure.members.begin(), name.place);
  Suggestion meant(name.text);
  for (const Variable& each : structure.members) meant.consider(each.name);
  return context.fail(name.place, "{} has no member {}{}", quoted(whole->type), quoted(name), meant.text());
}

Expr* make_length(Context& context, Expr* whole, Place place) {
  const Type& type = *whole->type;
  if (whole->is_error()) return whole;
  if (type.is_vector() || type.is_matrix()) {
    context.require(place, {420, 0, {Extension::ARB_shading_language_420pack}}, "the length of a vector or matrix");
  } else if (!type.is(Kind::array)) {
    return context.fail(place, "{} has no length", quoted(&type));
  }
  if (type.specialized_length != nullptr) {
    Expr* length = &context.unit.exprs.emplace_back(*type.specialized_length);
    return cast(context, refer_to(context, add_constant(context, "", length), place), Scalar::i32);
  }
  if (!type.is_unsized()) return context.constant(place, numeric_type(Scalar::i32), {type.part_count()});
  if (type.sizing == Sizing::implicit || whole->kind != ExprKind::field)
    return context.fail(place, "this array has no stated length");
  return context.make(ExprKind::length, place, numeric_type(Scalar::i32), {whole});
}

}  // namespace lanewise::glsl
