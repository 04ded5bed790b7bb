// Variables, named constants, and their decorations.
#include "front/glsl/emit/emitter.h"
#include "front/glsl/fold/scalars.h"

namespace lanewise::glsl {
namespace {

using spv::Decoration;
using spv::StorageClass;

constexpr std::pair<Flags, Decoration> flag_decorations[] = {
    {flag::flat, Decoration::Flat},
    {flag::noperspective, Decoration::NoPerspective},
    {flag::explicit_vertex, Decoration::ExplicitInterpAMD},
    {flag::per_vertex, Decoration::PerVertexKHR},
    {flag::centroid, Decoration::Centroid},
    {flag::sample, Decoration::Sample},
    {flag::invariant, Decoration::Invariant},
    {flag::readonly, Decoration::NonWritable},
    {flag::writeonly, Decoration::NonReadable},
    {flag::restricted, Decoration::Restrict},
    {flag::is_volatile, Decoration::Volatile},
    {flag::coherent | flag::is_volatile, Decoration::Coherent},
};

constexpr std::pair<LayoutId, Decoration> layout_decorations[] = {
    {LayoutId::location, Decoration::Location}, {LayoutId::component, Decoration::Component},
    {LayoutId::index, Decoration::Index},       {LayoutId::input_attachment_index, Decoration::InputAttachmentIndex},
    {LayoutId::xfb_offset, Decoration::Offset},
};

}  // namespace

void Emitter::decorate(const Variable& variable, Flags flags, const Decorate& add) const {
  const Qualifiers& qualifiers = variable.qualifiers;
  // That model has these on each access.
  if (unit_.uses_vulkan_memory_model) flags &= ~(flag::coherent | flag::is_volatile);
  if ((flags & flag::explicit_vertex) != 0 && variable.type->has(holds_integer)) flags |= flag::flat;
  for (const auto& [flag, decoration] : flag_decorations) {
    if ((flags & flag) != 0) add(decoration, {});
  }
  for (const auto& [id, decoration] : layout_decorations) {
    const std::optional<uint32_t> number = qualifiers.get(id);
    if (number && !(id == LayoutId::location && variable.type->has(holds_opaque))) add(decoration, {*number});
  }
  const bool is_word = variable.type->has(holds(Scalar::f32) | holds(Scalar::i32) | holds(Scalar::u32) | holds_opaque);
  if (is_word && (qualifiers.precision == Precision::low || qualifiers.precision == Precision::medium))
    add(Decoration::RelaxedPrecision, {});
}

void Emitter::decorate_from_source(const Variable& variable, Id id, std::optional<uint32_t> member) {
  using enum spv::Op;
  for (const SpirvInstruction* decoration : variable.qualifiers.decorations) {
    const SpirvOperand first = decoration->operands.empty() ? SpirvOperand() : decoration->operands[0];
    const bool has_strings = first.value != nullptr && first.value->kind == ExprKind::string;
    const spv::Op opcode = member        ? (has_strings ? OpMemberDecorateString : OpMemberDecorate)
                           : has_strings ? OpDecorateString
                           : first.is_id ? OpDecorateId
                                         : OpDecorate;
    build_.make(
        opcode, Id::none,
        (member ? Operands{id, *member} : Operands{id}).add(decoration->opcode).add_all(operands_of(*decoration)));
  }
}

StorageClass Emitter::storage_class_of(const Variable& declaration) const {
  const Qualifiers& qualifiers = declaration.qualifiers;
  if (qualifiers.storage_class != nullptr) return StorageClass{qualifiers.storage_class->opcode};
  switch (qualifiers.storage) {
    case Storage::in: return StorageClass::Input;
    case Storage::out: return options_.is_expression ? StorageClass::Private : StorageClass::Output;
    case Storage::shared: return StorageClass::Workgroup;
    case Storage::buffer:
      return language_.env.spirv_minor >= 3 || options_.pragmas.use_storage_buffer || unit_.uses_vulkan_memory_model ||
                     !unit_.references.empty()
                 ? StorageClass::StorageBuffer
                 : StorageClass::Uniform;
    case Storage::uniform:
      if (qualifiers.get(LayoutId::push_constant)) return StorageClass::PushConstant;
      return declaration.is_block() ? StorageClass::Uniform : StorageClass::UniformConstant;
    default: return StorageClass::Private;
  }
}

Reference Emitter::temporary(const Type* type, Flags flags) {
  const Id id = build_.local_variable(*function_, type_id(type));
  if (type->without_arrays()->is(Kind::reference))
    build_.decorate(id, (flags & flag::restricted) != 0 ? Decoration::RestrictPointer : Decoration::AliasedPointer);
  return {.base = id, .type = type};
}

// A variable is made once for its function, but starts each turn of a loop with no value.
void Emitter::forget_last_turn(const Reference& place) {
  if (!is_in_loop_ || place.type->has(holds_opaque)) return;
  mark_exactly(place.named_at);
  build_.store(place.base, build_.undefined(type_id(place.type)));
}

Reference Emitter::variable(const Variable& declaration) {
  std::unordered_map<const Variable*, Reference>& known = declaration.is_global ? globals_ : locals_;
  if (const auto found = known.find(&declaration); found != known.end()) return found->second;
  Reference made =
      declaration.is_global ? global(declaration) : temporary(declaration.type, declaration.qualifiers.flags);
  made.named_at = declaration.place;
  build_.name(made.base, declaration.name);
  decorate_from_source(declaration, made.base);
  return known[&declaration] = made;
}

Reference Emitter::global(const Variable& declaration) {
  const Qualifiers& qualifiers = declaration.qualifiers;
  const Type& element = *declaration.type->without_arrays();
  Reference made = {.storage = storage_class_of(declaration), .type = declaration.type};
  if (options_.is_expression && made.storage == StorageClass::Input && language_.stage != in_compute) {
    report_.give_up(place_, "the input '{}' has no value outside its pipeline", declaration.name);
  }
  if (qualifiers.storage_class != nullptr) meet(*qualifiers.storage_class);
  if (declaration.is_block()) made.representation.arrangement = Arrangement::of_block(*element.structure);
  made.representation.format = spv::ImageFormat{qualifiers.get(LayoutId::format).value_or(0)};
  const Id type = type_id(made.type, made.representation);
  const Expr* first = declaration.initializer;
  const Id initializer = first == nullptr                ? Id::none
                         : first->kind == ExprKind::zero ? build_.null_constant(type)
                         : first->has_value()            ? constant_value(*first)
                                                         : Id::none;
  const Id id = made.base = build_.global_variable(made.storage, type, initializer);
  const auto add = [&](Decoration decoration, const Operands& operands = {}) {
    build_.decorate(id, decoration, operands);
  };
  if (debug_ && !declaration.built_in) debug_->declare_global(declaration, id);

  if (element.is(Kind::reference))
    add(qualifiers.has(flag::restricted) ? Decoration::RestrictPointer : Decoration::AliasedPointer);
  if (made.storage == StorageClass::Workgroup && declaration.is_block()) {
    build_.require(spv::Capability::WorkgroupMemoryExplicitLayoutKHR);
    if (element.has(holds(Scalar::i8) | holds(Scalar::u8)))
      build_.require(spv::Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR);
    if (element.has(holds(Scalar::i16) | holds(Scalar::u16) | holds(Scalar::f16)))
      build_.require(spv::Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR);
    add(Decoration::Aliased);
  }
  // Shared memory that starts as zeros does so even if no code names it.
  const bool is_of_stage = made.storage == StorageClass::Input || made.storage == StorageClass::Output;
  if (is_of_stage ||
      (made.storage == StorageClass::Workgroup && initializer != Id::none && language_.env.spirv_minor >= 4))
    interface_.push_back(id);
  if (made.storage == StorageClass::Private || made.storage == StorageClass::Workgroup) return made;

  Flags flags = declaration.is_block() && is_of_stage ? qualifiers.flags & flag::per_vertex : qualifiers.flags;
  if (made.storage == StorageClass::Output && options_.pragmas.all_invariant) flags |= flag::invariant;
  if (declaration.built_in) {
    const spv::BuiltIn which = *declaration.built_in;
    const bool is_layer = which == spv::BuiltIn::Layer || which == spv::BuiltIn::ViewportIndex;
    if (is_layer && language_.stage == in_vertex) build_.require(spv::Capability::ShaderViewportIndexLayerEXT);
    if (language_.has(Extension::ARB_shader_ballot) &&
        (which == spv::BuiltIn::SubgroupSize || which >= spv::BuiltIn::SubgroupLocalInvocationId) &&
        which <= spv::BuiltIn::SubgroupLtMask) {
      build_.require(spv::Capability::SubgroupBallotKHR);
    } else if (which == spv::BuiltIn::SubgroupSize && language_.env.spirv_minor < 3) {
      build_.require(spv::Capability::SubgroupBallotKHR);
    }
    add(Decoration::BuiltIn, {which});
    if (language_.stage == in_fragment && made.storage == StorageClass::Input && element.is_integral())
      flags |= flag::flat;
    if (which == spv::BuiltIn::HelperInvocation && language_.env.spirv_minor >= 6) flags |= flag::is_volatile;
  }
  decorate(declaration, flags, add);
  if (declaration.is_captured) {
    add(Decoration::XfbBuffer, {*qualifiers.get(LayoutId::xfb_buffer)});
    add(Decoration::XfbStride, {*qualifiers.get(LayoutId::xfb_stride)});
  }
  if ((qualifiers.storage == Storage::uniform || qualifiers.storage == Storage::buffer) &&
      made.storage != StorageClass::PushConstant) {
    add(Decoration::DescriptorSet, {qualifiers.get(LayoutId::set).value_or(0)});
    add(Decoration::Binding, {qualifiers.get(LayoutId::binding).value_or(0)});
    if (declaration.type->sizing == Sizing::runtime) build_.require(spv::Capability::RuntimeDescriptorArray);
  }
  return made;
}

Id Emitter::named_constant(const Variable& declaration) {
  if (const auto known = named_constants_.find(&declaration); known != named_constants_.end()) return known->second;
  const Expr& initializer = *declaration.initializer;
  const std::optional<uint32_t> number = declaration.qualifiers.get(LayoutId::constant_id);
  const Id id = number ? build_.spec_constant(type_id(declaration.type), *number,
                                              to_bits(declaration.type->scalar, initializer.value[0]))
                       : constant_value(initializer);
  if (!declaration.name.empty() && module_.name(id).empty()) build_.name(id, declaration.name);
  decorate_from_source(declaration, id);
  return named_constants_[&declaration] = id;
}

}  // namespace lanewise::glsl
