// The inputs and outputs of vertex and fragment shaders.
#include "front/glsl/builtins/variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"

namespace lanewise::glsl {
namespace {

// Empty if it may.
std::string_view why_it_cannot_pass(const Language& language, const Type& type, bool is_at_pipeline_end,
                                    bool is_member) {
  const Type& element = *type.without_arrays();
  if (type.has(holds(Scalar::boolean))) return "a boolean";
  if (type.has(holds_reference | holds_opaque)) return "a reference or an opaque type";
  if (is_at_pipeline_end && element.is(Kind::structure)) return "a struct";
  if (is_at_pipeline_end && language.stage == in_fragment) {
    if (element.is_matrix()) return "a matrix";
    if (type.has(holds_64_bits)) return "a number of 64 bits";
  }
  if (!language.is_es || is_member) return "";
  if (type.is(Kind::array) && (!type.element->is(Kind::numeric) || (is_at_pipeline_end && language.stage == in_vertex)))
    return "such an array in GLSL ES";
  return element.depth > 1 ? "a struct with a struct or an array in GLSL ES" : "";
}

void check_component(Context& context, const Variable& variable, const LayoutItem& component) {
  const Type& element = *variable.type->without_arrays();
  const uint32_t words = bits_of(element.scalar) == 64 ? 2 : 1;
  if (!element.is_scalar() && !element.is_vector()) {
    context.report.error(component.place, "only a scalar or a vector can have a component");
  } else if (component.value % words != 0 || component.value + words * element.rows > 4) {
    context.report.error(component.place, "{} does not fit a location from component {}", quoted(&element),
                         component.value);
  }
}

void take_length(Context& context, Variable& built_in, const Declarator& declarator) {
  const Type& old = *built_in.type;
  const Type& given = *declarator.type;
  if (&old == &given || given.is(Kind::error) || (given.is_unsized() && given.element == old.element)) return;
  if (!old.is_unsized() || given.element != old.element) {
    context.report.error(declarator.name.place, "{} is a {}", quoted(declarator.name), quoted(&old));
  } else {
    const auto most = static_cast<uint32_t>(built_in_limit("gl_MaxClipDistances"));
    if (given.length < old.length || given.length > most)
      context.report.error(declarator.name.place, "the length must be from {} to {}", old.length, most);
    old.length = given.length;
    built_in.type = &given;
  }
}

}  // namespace

void check_stage_variable(Context& context, const Variable& variable, Storage storage) {
  const Language& language = context.language;
  const Qualifiers& qualifiers = variable.qualifiers;
  const bool is_input = storage == Storage::in;
  if (!context.require_stage(qualifiers.place, in_graphics, is_input ? "an input" : "an output")) return;
  const bool is_at_pipeline_end = is_input == (language.stage == in_vertex);
  const std::string what = fmt::format("a {} {}", name_of(language.stage), is_input ? "input" : "output");
  const bool may_be_invariant = !is_input || (!is_at_pipeline_end && !language.is_es && language.version < 420);
  const Flags allowed = flag::precise | (may_be_invariant ? flag::invariant : 0) | (is_input ? flag::nonuniform : 0);
  check_flags(context, qualifiers, allowed | (is_at_pipeline_end ? 0 : flag::interpolation | flag::auxiliary), what);
  check_layout_site(context, qualifiers, is_input ? on_input : on_output, what);
  const Flags unblended = qualifiers.flags & (flag::explicit_vertex | flag::per_vertex);
  if (unblended != 0 && qualifiers.has(flag::auxiliary)) {
    context.report.error(qualifiers.place, "'{}' cannot go with 'centroid' or 'sample'", word_for(unblended));
  }

  const std::string_view obstacle =
      why_it_cannot_pass(language, *variable.type, is_at_pipeline_end, !variable.is_global);
  if (!obstacle.empty()) context.report.error(variable.place, "{} cannot be or hold {}", what, obstacle);
  const bool cannot_blend = variable.type->has(holds_integer | holds(Scalar::f64));
  if (cannot_blend && is_input && !is_at_pipeline_end && !qualifiers.has(flag::flat | unblended)) {
    context.report.error(variable.place, "a fragment input with integers or doubles must be 'flat'");
  }
  if (const LayoutItem* component = qualifiers.item(LayoutId::component))
    check_component(context, variable, *component);
  for (const LayoutId id : {LayoutId::component, LayoutId::index}) {
    const LayoutItem* item = qualifiers.item(id);
    if (item != nullptr && !qualifiers.get(LayoutId::location))
      context.report.error(item->place, "'{}' needs a location beside it", item->name);
  }
}

void settle_vertex_count(Context& context, Variable& variable) {
  constexpr uint32_t triangle_corners = 3;
  if (!variable.qualifiers.has(flag::per_vertex) || variable.type->is(Kind::error)) return;
  if (variable.type->is_unsized()) variable.type = context.unit.types.array(variable.type->element, triangle_corners);
  const bool is_fragment_input = context.language.stage == in_fragment && variable.qualifiers.storage == Storage::in;
  if (!is_fragment_input || !variable.type->is(Kind::array) || variable.type->length > triangle_corners)
    context.report.error(variable.place, "'pervertexEXT' is for a fragment input that is an array of at most 3");
}

void redeclare_built_in(Context& context, const Declarator& declarator) {
  Variable& built_in = *built_in_variable(context, declarator.name, false);
  const Qualifiers& qualifiers = declarator.qualifiers;
  const std::string what = quoted(declarator.name);
  const Storage storage = built_in.qualifiers.storage;
  if (qualifiers.storage != storage)
    context.report.error(declarator.name.place, "{} must be declared '{}'", what, word_for(storage));
  if (built_in.is_used && !built_in.type->is_unsized())
    context.report.error(declarator.name.place, "{} has been used already", what);
  check_flags(context, qualifiers, flag::precise | flag::flat | (storage == Storage::out ? flag::invariant : 0), what);
  for (const LayoutItem& item : qualifiers.layout) {
    const spv::BuiltIn owner = item.name.starts_with("depth") ? spv::BuiltIn::FragDepth : spv::BuiltIn::FragCoord;
    const bool is_feedback =
        item.id >= LayoutId::xfb_buffer && item.id <= LayoutId::xfb_stride && storage == Storage::out;
    if (!is_feedback && (item.sites != on_built_in || built_in.built_in != owner))
      context.report.error(item.place, "the layout '{}' is not for {}", item.name, what);
    if (item.id == LayoutId::execution_mode) context.unit.modes.push_back(spv::ExecutionMode(item.value));
  }
  take_length(context, built_in, declarator);
  built_in.qualifiers.flags |= qualifiers.flags & ~flag::flat;
  built_in.qualifiers.layout = qualifiers.layout;
  if (std::exchange(built_in.place, declarator.name.place).file == 0 && built_in.built_in) context.add_global(built_in);
}

void redeclare_per_vertex(Context& context, const Qualifiers& qualifiers, const std::vector<Declarator>& members,
                          const Token& instance) {
  if (context.language.stage != in_vertex || qualifiers.storage != Storage::out || !instance.is_end()) {
    context.report.error(qualifiers.place, "gl_PerVertex is an output block of a vertex shader, with no instance name");
    return;
  }
  using enum spv::BuiltIn;
  context.left_out_built_ins = {Position, PointSize, ClipDistance, CullDistance};
  for (Declarator member : members) {
    const Variable* built_in = built_in_variable(context, member.name, false);
    if (built_in == nullptr || !built_in->built_in || context.left_out_built_ins.erase(*built_in->built_in) == 0) {
      context.report.error(member.name.place, "gl_PerVertex has no member {}, or has it twice", quoted(member.name));
      continue;
    }
    member.qualifiers.storage = Storage::out;
    member.qualifiers.flags |= qualifiers.flags;
    for (const LayoutItem& item : qualifiers.layout) {
      if (item.id == LayoutId::location) continue;
      if (item.id != LayoutId::xfb_offset || member.name.is(members[0].name.text)) {
        member.qualifiers.layout.insert(member.qualifiers.layout.begin(), item);
      }
    }
    redeclare_built_in(context, member);
  }
}

}  // namespace lanewise::glsl
