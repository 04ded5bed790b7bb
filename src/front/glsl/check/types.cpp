// Arrays, structs and precisions, and the checks that all declarations share.
#include <unordered_set>

#include "base/limits.h"
#include "front/glsl/check/conversions.h"
#include "front/glsl/check/declarations.h"

namespace lanewise::glsl {
namespace {

// The type whose default precision this one takes; null if it has none.
const Type* precision_owner(const Type& whole) {
  const Type* type = whole.without_arrays();
  if (type->is_opaque()) return type;
  if (!type->is(Kind::numeric) || type->scalar == Scalar::boolean) return nullptr;
  return numeric_type(type->scalar == Scalar::u32 ? Scalar::i32 : type->scalar);
}

const Type* checked_depth(Context& context, Place place, const Type* type) {
  if (type->depth <= limits::glsl_type_depth) return type;
  context.report.give_up(place, "types nest deeper than the limit of {}", limits::glsl_type_depth);
}

}  // namespace

const Type* array_type(Context& context, Place place, const Type* element, std::span<Expr* const> lengths) {
  for (auto next = lengths.rbegin(); next != lengths.rend() && !element->is(Kind::error); ++next) {
    if (element->is(Kind::array))
      context.require(place, {430, 0, {Extension::ARB_arrays_of_arrays}}, "an array of arrays");
    if (element->is(Kind::none)) return context.fail(place, "there can be no array of 'void'")->type;
    Expr* length = *next;
    if (length == nullptr) {
      element = checked_depth(context, place, context.unit.types.unsized_array(element));
      continue;
    }
    const bool is_specialized = length->constness == Constness::specialized;
    const std::optional<uint32_t> count = as_count(
        context,
        is_specialized ? context.constant(length->place, length->type, {length->value.begin(), length->value.end()})
                       : length,
        "an array's length");
    const Expr* named = length;
    while (is_specialized && named->kind == ExprKind::variable) named = named->variable->initializer;
    // What is worked out from specialisation constants may be 0 until they are set.
    if (count == 0 && named->is_known()) context.report.error(length->place, "an array's length must be at least 1");
    if (!count) return simple_type(Kind::error);
    element = checked_depth(context, place,
                            context.unit.types.array(element, std::max(*count, 1U), is_specialized ? length : nullptr));
  }
  return element;
}

Structure& make_structure(Context& context, const Token& name, const std::vector<Declarator>& members) {
  Structure& structure = context.unit.structures.emplace_back(Structure{name.text, name.place});
  if (members.empty()) context.report.error(name.place, "this needs at least one member");
  if (members.size() > limits::struct_members)
    context.report.give_up(name.place, "this has more members than the limit of {}", limits::struct_members);
  std::unordered_set<std::string_view> names;
  for (const Declarator& member : members) {
    if (!names.insert(member.name.text).second)
      context.report.error(member.name.place, "there are two members named {}", quoted(member.name));
    structure.members.push_back(member.variable());
    if (!check_declarator(context, member)) structure.members.back().type = simple_type(Kind::error);
    settle_precision(context, structure.members.back());
  }
  return structure;
}

const Type* declare_struct(Context& context, const Token& name, const std::vector<Declarator>& members) {
  Structure& structure = make_structure(context, name, members);
  for (const Variable& member : structure.members) {
    const Qualifiers& qualifiers = member.qualifiers;
    if (qualifiers.storage != Storage::none)
      context.report.error(qualifiers.place, "'{}' is not for a member of a struct", word_for(qualifiers.storage));
    check_flags(context, qualifiers, flag::precise, "a member of a struct");
    check_layout_site(context, qualifiers, nowhere, "a member of a struct");
    check_lengths(context, member, false);
  }
  const Type* type = checked_depth(context, name.place, context.unit.types.structure(structure));
  if (!name.text.empty() && check_declarator(context, {name, type})) context.declare(name, {.type = type});
  return type;
}

void declare_precision(Context& context, Place place, Precision precision, const Type* type) {
  if (type->is_opaque() || type == numeric_type(Scalar::f32) || type == numeric_type(Scalar::i32)) {
    context.precisions[type] = precision;
  } else if (!type->is(Kind::error)) {
    context.report.error(place, "a default precision is for 'float', 'int' or an opaque type, not {}", quoted(type));
  }
}

void settle_precision(Context& context, Variable& variable) {
  Precision& precision = variable.qualifiers.precision;
  const Type* owner = precision_owner(*variable.type);
  if (owner == nullptr) {
    if (precision != Precision::none && !variable.type->is(Kind::error))
      context.report.error(variable.place, "{} has no precision", quoted(variable.type));
    return;
  }
  if (precision != Precision::none) return;
  const auto usual = context.precisions.find(owner);
  if (usual != context.precisions.end()) {
    precision = usual->second;
  } else if (context.language.is_es && context.language.stage == in_fragment && owner == numeric_type(Scalar::f32)) {
    context.report.error(
        variable.place, "in a fragment shader of GLSL ES, a float needs a precision, as from 'precision highp float;'");
    context.precisions[owner] = Precision::high;
  }
}

void check_flags(Context& context, const Qualifiers& qualifiers, Flags allowed, std::string_view what) {
  for (Flags rest = qualifiers.flags & ~allowed; rest != 0; rest &= rest - 1) {
    context.report.error(qualifiers.place, "'{}' is not for {}", word_for(rest), what);
  }
  context.unit.uses_vulkan_memory_model |= qualifiers.has(flag::scoped | flag::nonprivate);
}

bool check_declarator(Context& context, const Declarator& declarator) {
  if (declarator.type->is(Kind::none)) {
    context.report.error(declarator.name.place, "only a function's result can be 'void'");
  } else if (declarator.name.text.starts_with("gl_") && !context.language.has(Extension::EXT_spirv_intrinsics)) {
    context.report.error(declarator.name.place, "names that start with 'gl_' are reserved");
  } else {
    return true;
  }
  return false;
}

void check_lengths(Context& context, const Variable& variable, bool may_omit_first) {
  const Type& type = *variable.type;
  for (const Type* level = may_omit_first ? type.element : &type; level != nullptr; level = level->element) {
    if (!level->is_unsized()) continue;
    context.report.error(variable.place, "{}",
                         may_omit_first ? "only an array's first length can be left out" : "this array needs a length");
    return;
  }
}

}  // namespace lanewise::glsl
