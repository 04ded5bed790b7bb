// Interface blocks, and the references to them.
#include <algorithm>
#include <numeric>

#include "front/glsl/check/declarations.h"

namespace lanewise::glsl {
namespace {

// The block's own items come after these, and so win.
void add_default_layout(Context& context, Qualifiers& qualifiers) {
  const bool is_push_constant = qualifiers.get(LayoutId::push_constant).has_value();
  Qualifiers usual = {qualifiers.place};
  usual.set(LayoutId::packing,
            static_cast<uint32_t>(qualifiers.storage == Storage::uniform && !is_push_constant ? Packing::std140
                                                                                              : Packing::std430));
  for (const LayoutItem& item : context.defaults[qualifiers.storage].layout) {
    if (!is_push_constant || item.id != LayoutId::packing) usual.layout.push_back(item);
  }
  qualifiers.layout.insert(qualifiers.layout.begin(), usual.layout.begin(), usual.layout.end());
}

void check_kind_of_block(Context& context, const BlockDeclaration& block) {
  const Qualifiers& qualifiers = block.qualifiers;
  const auto demand = [&](LayoutId id, bool holds, std::string_view rule) {
    if (const LayoutItem* item = qualifiers.item(id); item != nullptr && !holds)
      context.report.error(item->place, "'{}' {}", item->name, rule);
  };
  const bool is_push_constant = qualifiers.get(LayoutId::push_constant).has_value();
  const bool is_reference = qualifiers.get(LayoutId::buffer_reference).has_value();
  const bool has_descriptor = !is_push_constant && qualifiers.storage != Storage::shared;
  demand(LayoutId::push_constant, qualifiers.storage == Storage::uniform && block.lengths.empty(),
         "is for one block of uniforms");
  demand(LayoutId::buffer_reference, qualifiers.storage == Storage::buffer, "is for a buffer");
  demand(LayoutId::buffer_reference_align, is_reference, "is for a buffer_reference");
  demand(LayoutId::set, has_descriptor, "is for a descriptor");
  demand(LayoutId::binding, has_descriptor, "is for a descriptor");
  if (qualifiers.storage == Storage::uniform && !is_push_constant &&
      qualifiers.get(LayoutId::packing) == static_cast<uint32_t>(Packing::std430)) {
    context.require(qualifiers.place, only_with(Extension::EXT_scalar_block_layout), "std430 on a block of uniforms");
  }
  if (qualifiers.storage == Storage::shared) {
    context.require_stage(qualifiers.place, in_compute, "'shared'");
    context.require(qualifiers.place, only_with(Extension::EXT_shared_memory_block), "a block of shared memory");
    if (context.language.env.spirv_minor < 4)
      context.report.error(qualifiers.place, "a block of shared memory needs SPIR-V 1.4");
  }
  if (block.lengths.size() > 1 && has_descriptor)
    context.report.error(block.instance.place, "in Vulkan, descriptors cannot be an array of arrays");
}

void check_memory_block(Context& context, const BlockDeclaration& block, Structure& structure) {
  const Storage storage = block.qualifiers.storage;
  const std::string what = fmt::format("a '{}' block", word_for(storage));
  const Flags allowed = flag::memory | flag::precise;
  check_flags(context, block.qualifiers, allowed, what);
  check_layout_site(context, block.qualifiers, on_block, what);
  check_kind_of_block(context, block);
  add_default_layout(context, structure.qualifiers);
  for (const Variable& member : structure.members) {
    const bool is_open_end = storage == Storage::buffer && &member == &structure.members.back();
    check_flags(context, member.qualifiers, allowed, "a member of " + what);
    check_layout_site(context, member.qualifiers, on_member, "a member of " + what);
    check_lengths(context, member, is_open_end || !context.language.is_es);
    if (is_open_end && member.type->is_unsized()) member.type->sizing = Sizing::runtime;
    if (member.type->has(holds_opaque))
      context.report.error(member.place, "a block cannot hold {}", quoted(member.type));
  }
  check_offsets(context, structure);
}

void check_stage_block(Context& context, const BlockDeclaration& block, Structure& structure) {
  const Qualifiers& qualifiers = block.qualifiers;
  const bool is_input = qualifiers.storage == Storage::in;
  const std::string_view what = is_input ? "a block of inputs" : "a block of outputs";
  if (!context.require_stage(qualifiers.place, is_input ? in_fragment : in_vertex, what)) return;
  context.require(
      qualifiers.place,
      {150,
       320,
       {Extension::EXT_shader_io_blocks, Extension::OES_shader_io_blocks, Extension::ARB_separate_shader_objects}},
      what);
  check_flags(context, qualifiers,
              flag::explicit_vertex | flag::interpolation | flag::auxiliary | flag::invariant | flag::precise, what);
  check_layout_site(context, qualifiers, is_input ? on_input : on_output, what);
  if (const LayoutItem* component = qualifiers.item(LayoutId::component))
    context.report.error(component->place, "a block has no component");

  size_t located = 0;
  for (Variable& member : structure.members) {
    member.qualifiers.flags |=
        member.qualifiers.has(flag::interpolation) ? qualifiers.flags & ~flag::interpolation : qualifiers.flags;
    if (member.qualifiers.has(flag::per_vertex) != qualifiers.has(flag::per_vertex))
      context.report.error(member.place, "'pervertexEXT' is for a whole block");
    const bool cannot_blend = member.type->has(holds_integer | holds(Scalar::f64));
    if (is_input && cannot_blend && !member.qualifiers.has(flag::interpolation)) member.qualifiers.flags |= flag::flat;
    check_stage_variable(context, member, qualifiers.storage);
    check_lengths(context, member, !context.language.is_es);
    located += member.qualifiers.get(LayoutId::location) ? 1 : 0;
  }
  if (located != 0 &&
      (!block.lengths.empty() || (located != structure.members.size() && !qualifiers.get(LayoutId::location)))) {
    context.report.error(block.name.place,
                         "members can have locations only outside an array, and if the block or all of them have one");
  }
}

void declare_instance(Context& context, const BlockDeclaration& block, const Structure& structure) {
  const bool is_anonymous = block.instance.is_end();
  const Type* type = array_type(context, block.instance.place, structure.type, block.lengths);
  Variable& variable = context.unit.variables.emplace_back(Variable{
      block.instance.text, is_anonymous ? block.name.place : block.instance.place, type, structure.qualifiers});
  variable.is_global = true;
  context.add_global(variable);
  settle_vertex_count(context, variable);
  check_lengths(context, variable,
                !context.language.is_es || context.language.has(Extension::EXT_nonuniform_qualifier));
  if (!is_anonymous && check_declarator(context, {block.instance, type}))
    context.declare(block.instance, {.variable = &variable});
  for (uint32_t index = 0; is_anonymous && index < block.members.size(); ++index) {
    context.declare(block.members[index].name, {.variable = &variable, .member = index});
  }
}

}  // namespace

void check_offsets(Context& context, const Structure& structure) {
  const Arrangement arrangement = Arrangement::of_block(structure);
  const std::vector<uint64_t>& offsets = context.layout.offsets_of(structure, arrangement);
  std::vector<size_t> order(offsets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(offsets[index], index); });
  // In a block that names no layout, the reference compiler rounds an offset up.
  const LayoutItem* packing = structure.qualifiers.item(LayoutId::packing);
  const bool names_packing = packing != nullptr && !packing->name.empty();
  uint64_t end = 0;
  for (const size_t index : order) {
    const Variable& member = structure.members[index];
    const MemoryLayout::Extent extent = context.layout.extent_of(*member.type, arrangement.of_member(member));
    const LayoutItem* offset = member.qualifiers.item(LayoutId::offset);
    if (offset != nullptr && names_packing && offset->value % extent.alignment != 0) {
      context.report.error(offset->place, "the offset of {} must be a multiple of {}", quoted(member.type),
                           extent.alignment);
    } else if (offsets[index] < end) {
      context.report.error(member.place, "'{}' is at offset {}, inside a member that ends at {}", member.name,
                           offsets[index], end);
    }
    end = member.type->sizing == Sizing::runtime ? UINT32_MAX : offsets[index] + extent.size;
    if (end > UINT32_MAX || extent.stride > UINT32_MAX) {
      context.report.error(member.place, "the block is larger than the limit of 4 GiB");
      return;
    }
  }
}

void declare_reference(Context& context, const Qualifiers& qualifiers, const Token& name) {
  const Symbol* earlier = context.scopes.find(name.text);
  if (earlier != nullptr && earlier->type != nullptr && earlier->type->is(Kind::reference)) return;
  if (qualifiers.storage != Storage::buffer || !context.scopes.is_global())
    context.report.error(qualifiers.place, "a buffer_reference is a global buffer");
  const Structure& block = context.unit.structures.emplace_back(Structure{name.text, name.place, {}, true, qualifiers});
  context.unit.references.push_back(&context.unit.structures.back());
  context.declare(name, {.type = context.unit.types.reference(block)});
}

void declare_block(Context& context, const BlockDeclaration& block) {
  const Storage storage = block.qualifiers.storage;
  if (storage == Storage::none || storage == Storage::inout || !context.scopes.is_global()) {
    context.report.error(block.name.place,
                         "a block must be global, and be 'in', 'out', 'uniform', 'buffer' or 'shared'");
    return;
  }
  if (block.name.is("gl_PerVertex"))
    return redeclare_per_vertex(context, block.qualifiers, block.members, block.instance);
  if (!context.block_names.emplace(storage, block.name.text).second) {
    context.report.error(block.name.place, "there is another '{}' block named {}", word_for(storage),
                         quoted(block.name));
    return;
  }

  Structure* structure = &make_structure(context, block.name, block.members);
  const Symbol* named = context.scopes.find(block.name.text);
  const bool is_reference = block.qualifiers.get(LayoutId::buffer_reference) && named != nullptr &&
                            named->type != nullptr && named->type->is(Kind::reference);
  if (is_reference) {
    structure = &(**std::ranges::find(context.unit.references, named->type->structure) = std::move(*structure));
  } else if (named == nullptr || named->variable != nullptr || named->type != nullptr || !named->functions.empty()) {
    context.declare(block.name, {});
  }
  structure->is_block = true;
  structure->qualifiers = block.qualifiers;
  for (const Variable& member : structure->members) {
    const Storage own = member.qualifiers.storage;
    if (own != Storage::none && own != storage)
      context.report.error(member.place, "a member of a '{}' block cannot be '{}'", word_for(storage), word_for(own));
  }
  if (block.qualifiers.precision != Precision::none)
    context.report.error(block.qualifiers.place, "a block has no precision");
  (storage == Storage::in || storage == Storage::out ? check_stage_block : check_memory_block)(context, block,
                                                                                               *structure);
  structure->type = context.unit.types.structure(*structure);
  check_declarator(context, {block.name, structure->type});
  if (!is_reference || !block.instance.is_end()) declare_instance(context, block, *structure);
}

}  // namespace lanewise::glsl
