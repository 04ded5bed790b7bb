// Variables outside blocks, and declarations of nothing but qualifiers.
#include <algorithm>

#include "front/glsl/check/conversions.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"

namespace lanewise::glsl {
namespace {

void check_image_format(Context& context, const Variable& variable) {
  const Type& image = *variable.type->without_arrays();
  const Qualifiers& qualifiers = variable.qualifiers;
  const LayoutItem* format = qualifiers.item(LayoutId::format);
  if (format == nullptr) {
    if (!image.is(Kind::image) || qualifiers.has(flag::writeonly)) return;
    const Gate unformatted = only_with(Extension::EXT_shader_image_load_formatted);
    context.require(variable.place, unformatted, "an image that is not writeonly, and has no format in its layout,");
  } else if (!image.is(Kind::image) || scalar_of(spv::ImageFormat(format->value)) != image.scalar) {
    context.report.error(format->place, "the format '{}' is not for {}", format->name, quoted(&image));
  } else if (context.language.is_es && !format->name.starts_with("r32") && !format->name.starts_with("r64") &&
             !qualifiers.has(flag::readonly | flag::writeonly)) {
    context.report.error(format->place, "in GLSL ES, an image of the format '{}' must be readonly or writeonly",
                         format->name);
  }
}

void check_uniform(Context& context, const Variable& variable) {
  const Type& element = *variable.type->without_arrays();
  const Qualifiers& qualifiers = variable.qualifiers;
  if (!element.is_opaque() && !element.is(Kind::spirv)) {
    if (element.has(holds_opaque)) {
      context.report.error(variable.place, "in Vulkan, a struct cannot hold an opaque type");
    } else {
      context.report.error(
          variable.place,
          "in Vulkan, a uniform that is not opaque must be in a block, as in 'uniform Settings {{ ... }};'");
    }
    return;
  }
  check_flags(context, qualifiers, (element.is(Kind::image) ? flag::memory : flag::nonprivate) | flag::precise,
              quoted(&element));
  check_layout_site(context, qualifiers, on_opaque, quoted(&element));
  check_image_format(context, variable);
  if (element.is(Kind::subpass) != qualifiers.get(LayoutId::input_attachment_index).has_value()) {
    context.report.error(variable.place, "a subpass input, and nothing else, has an 'input_attachment_index'");
  }
  if (variable.type->is(Kind::array) && variable.type->element->is(Kind::array)) {
    context.report.error(variable.place, "in Vulkan, descriptors cannot be an array of arrays");
  }
}

void check_specialization_constant(Context& context, const Variable& variable, const LayoutItem& id) {
  if (!variable.type->is_scalar() || (variable.initializer != nullptr && !variable.initializer->is_known())) {
    context.report.error(id.place, "a specialisation constant must be a scalar with a constant default");
  }
  if (const auto [first, is_new] = context.constant_ids.emplace(id.value, variable.place); !is_new) {
    context.report.error(id.place, "the constant_id {} is used again", id.value)
        .note(first->second, "it is first used here");
  }
}

void check_private(Context& context, const Variable& variable) {
  const Qualifiers& qualifiers = variable.qualifiers;
  const std::string_view what = variable.is_global ? "this variable" : "a local variable";
  const bool is_reference = variable.type->without_arrays()->is(Kind::reference);
  check_flags(
      context, qualifiers,
      flag::constant | flag::precise | flag::nonuniform | (is_reference || !variable.is_global ? flag::memory : 0),
      what);
  check_layout_site(context, qualifiers, qualifiers.has(flag::constant) ? on_constant : nowhere, what);
  if (is_reference && qualifiers.has(flag::constant))
    context.report.error(variable.place, "a reference cannot be const");
  if (const LayoutItem* id = qualifiers.item(LayoutId::constant_id))
    check_specialization_constant(context, variable, *id);
}

void check_storage(Context& context, const Variable& variable) {
  const Qualifiers& qualifiers = variable.qualifiers;
  const Storage storage = qualifiers.storage;
  if (storage != Storage::none && (!variable.is_global || storage == Storage::inout || storage == Storage::buffer)) {
    const std::string_view owner = storage == Storage::inout    ? "a parameter"
                                   : storage == Storage::buffer ? "a block"
                                                                : "a global";
    context.report.error(qualifiers.place, "only {} can be '{}'", owner, word_for(storage));
    return;
  }
  if (storage == Storage::uniform) return check_uniform(context, variable);
  if (variable.type->has(holds_opaque))
    context.report.error(variable.place, "{} can only be a uniform or a parameter", quoted(variable.type));
  if (storage == Storage::in || storage == Storage::out) return check_stage_variable(context, variable, storage);
  context.require_arithmetic(variable.place, *variable.type);
  if (storage == Storage::none) return check_private(context, variable);
  context.require_stage(qualifiers.place, in_compute, "'shared'");
  check_flags(context, qualifiers, flag::memory | flag::precise, "shared memory");
  check_layout_site(context, qualifiers, nowhere, "shared memory");
}

Expr* checked_initializer(Context& context, Variable& variable, Expr* initializer) {
  const Qualifiers& qualifiers = variable.qualifiers;
  const bool is_constant = qualifiers.has(flag::constant);
  if (initializer == nullptr) return is_constant ? context.fail(variable.place, "a constant needs a value") : nullptr;
  if (initializer->kind == ExprKind::list && !initializer->operands.empty())
    context.require(initializer->place, gates::pack420, "an initialiser in braces");
  initializer = as_initializer(context, initializer, variable.type);
  if (initializer->is_error()) {
    if (is_constant || variable.type->has(holds_unsized_array)) variable.type = initializer->type;
    return initializer;
  }
  variable.type = initializer->type;
  if (qualifiers.storage != Storage::none &&
      (qualifiers.storage != Storage::shared || initializer->kind != ExprKind::zero)) {
    return context.fail(initializer->place, "a variable that is '{}' can have no initialiser{}",
                        word_for(qualifiers.storage), qualifiers.storage == Storage::shared ? " but '{}'" : "");
  }
  if (initializer->constness != Constness::none) return initializer;
  if (is_constant && variable.is_global)
    return context.fail(initializer->place, "a global constant needs a constant value");
  if (is_constant) context.require(initializer->place, gates::pack420, "a constant whose value is not constant");
  if (variable.is_global) {
    context.require(initializer->place, {0, Gate::never, {Extension::EXT_shader_non_constant_global_initializers}},
                    "a global whose value is not constant");
  }
  return initializer;
}

// An array that was declared with no length may be declared again with one.
bool try_giving_length(Context& context, const Variable& variable) {
  const Symbol* earlier = context.scopes.find_innermost(variable.name);
  if (earlier == nullptr || earlier->variable == nullptr || earlier->member || variable.initializer != nullptr)
    return false;
  const Type& open = *earlier->variable->type;
  if (open.sizing != Sizing::implicit || variable.type->element != open.element ||
      variable.type->specialized_length != nullptr)
    return false;
  if (variable.type->is_unsized()) return true;
  if (variable.type->length < open.length)
    context.report.error(variable.place, "the array has been indexed past this length");
  open.length = variable.type->length;
  earlier->variable->type = variable.type;
  return true;
}

void set_once(Context& context, std::optional<uint32_t>& setting, const LayoutItem& item) {
  if (setting.value_or(item.value) != item.value)
    context.report.error(item.place, "'{}' is {} already", item.name, *setting);
  if (!setting) context.unit.specialized_workgroup_size = nullptr;
  setting = item.value;
}

// As in `layout(constant_id = 1) gl_MaxImageUnits;`.
void specialize_limit(Context& context, const Qualifiers& qualifiers, const Token& name) {
  Expr* usual = make_name(context, name);
  if (usual->is_error()) return;
  Variable& limit = add_constant(context, name.text, usual);
  limit.qualifiers.layout = qualifiers.layout;
  check_private(context, limit);
  context.declare(name, {.variable = &limit});
}

}  // namespace

Stmt* declare_variable(Context& context, const Declarator& declarator, Expr* initializer) {
  const bool is_global = context.scopes.is_global();
  if (is_global && initializer == nullptr && declarator.name.text.starts_with("gl_") &&
      built_in_variable(context, declarator.name, false) != nullptr) {
    redeclare_built_in(context, declarator);
    return nullptr;
  }
  Variable& variable = context.unit.variables.emplace_back(declarator.variable());
  variable.is_global = is_global;
  if (!check_declarator(context, declarator)) variable.type = simple_type(Kind::error);
  if (!variable.type->is(Kind::error)) {
    variable.initializer = checked_initializer(context, variable, initializer);
    settle_vertex_count(context, variable);
    const bool is_descriptor = variable.qualifiers.storage == Storage::uniform;
    check_lengths(context, variable, !context.language.is_es || is_descriptor);
    settle_precision(context, variable);
  }
  if (!variable.type->is(Kind::error)) check_storage(context, variable);
  if (try_giving_length(context, variable) || !context.declare(declarator.name, {.variable = &variable}))
    return nullptr;
  if (is_global) {
    context.add_global(variable);
    return nullptr;
  }
  const bool is_assigned = variable.initializer != nullptr && !variable.is_constant();
  Stmt* declaration =
      context.statement(StmtKind::declaration, variable.place,
                        is_assigned ? make_initialization(context, variable, variable.initializer) : nullptr);
  declaration->variable = &variable;
  return declaration;
}

void requalify(Context& context, const Qualifiers& qualifiers, const Token& name) {
  if (qualifiers.get(LayoutId::buffer_reference)) return declare_reference(context, qualifiers, name);
  const Symbol* symbol = context.scopes.find(name.text);
  if (symbol == nullptr && qualifiers.get(LayoutId::constant_id) && name.text.starts_with("gl_Max")) {
    return specialize_limit(context, qualifiers, name);
  }
  Variable* variable = symbol != nullptr ? symbol->variable : built_in_variable(context, name, true);
  if (variable == nullptr || qualifiers.storage != Storage::none || qualifiers.precision != Precision::none ||
      !qualifiers.has(flag::invariant | flag::precise)) {
    context.report.error(name.place, "expected a type before {}", quoted(name));
    return;
  }
  const bool is_of_stage = variable->qualifiers.storage == Storage::out ||
                           (variable->qualifiers.storage == Storage::in && context.language.stage == in_fragment);
  check_flags(context, qualifiers, flag::precise | (is_of_stage && context.scopes.is_global() ? flag::invariant : 0),
              quoted(name));
  check_layout_site(context, qualifiers, nowhere, "a variable that is declared already");
  if (variable->is_used && qualifiers.has(flag::invariant))
    context.report.error(name.place, "{} has been used already", quoted(name));
  variable->qualifiers.flags |= qualifiers.flags;
}

void declare_defaults(Context& context, const Qualifiers& qualifiers) {
  const Storage storage = qualifiers.storage;
  if (storage == Storage::none || storage == Storage::inout || !context.scopes.is_global()) {
    context.report.error(qualifiers.place,
                         "qualifiers alone must be global, and end in 'in', 'out', 'uniform', 'buffer' or 'shared'");
    return;
  }
  const std::string what = fmt::format("'{}' alone", word_for(storage));
  check_flags(context, qualifiers, 0, what);
  check_layout_site(context, qualifiers,
                    storage == Storage::in    ? for_inputs
                    : storage == Storage::out ? for_outputs
                                              : for_blocks,
                    what);
  for (const LayoutItem& item : qualifiers.layout) {
    const size_t axis = (static_cast<size_t>(item.id) - static_cast<size_t>(LayoutId::local_size_x)) % 3;
    if (item.id == LayoutId::execution_mode) {
      context.unit.modes.push_back(spv::ExecutionMode(item.value));
    } else if (item.id >= LayoutId::local_size_x_id) {
      set_once(context, context.workgroup_size_ids[axis], item);
    } else if (item.id >= LayoutId::local_size_x) {
      set_once(context, context.workgroup_size[axis], item);
      context.unit.workgroup_size[axis] = item.value;
    }
  }
  if (storage == Storage::out) {
    // A stride belongs to its buffer, whichever is the default later.
    const uint32_t buffer =
        qualifiers.get(LayoutId::xfb_buffer).value_or(context.defaults[storage].get(LayoutId::xfb_buffer).value_or(0));
    if (const LayoutItem* stride = qualifiers.item(LayoutId::xfb_stride))
      context.feedback_strides.emplace(buffer, *stride);
    context.defaults[storage].set(LayoutId::xfb_buffer, buffer);
  } else if (storage != Storage::in) {
    std::ranges::copy(qualifiers.layout, std::back_inserter(context.defaults[storage].layout));
  }
}

}  // namespace lanewise::glsl
