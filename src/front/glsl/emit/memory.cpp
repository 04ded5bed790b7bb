// Access chains, loads and stores.
#include <algorithm>

#include "front/glsl/emit/emitter.h"

namespace lanewise::glsl {
namespace {

using spv::Capability;
using spv::StorageClass;

void lower_alignment(Reference& place, uint64_t offset) {
  const uint64_t bits = place.alignment | offset;
  if (place.alignment != 0) place.alignment = bits & (0 - bits);
}

Place start_of(const Expr& expr) {
  const Expr* whole = &expr;
  while (whole->is_part() || whole->kind == ExprKind::dereference) whole = whole->operands[0];
  return whole->place;
}

// To index an array of them by what is not a constant, and by what differs between invocations.
std::pair<Capability, Capability> indexing_capabilities(const Reference& array, Storage storage) {
  using enum Capability;
  const Type& element = *array.type->element;
  const bool is_texel_buffer = element.is_opaque() && element.image.dim == spv::Dim::Buffer;
  if (element.is(Kind::structure))
    return {Shader,
            storage == Storage::buffer ? StorageBufferArrayNonUniformIndexing : UniformBufferArrayNonUniformIndexing};
  if (element.is(Kind::subpass)) return {InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing};
  if (!is_texel_buffer)
    return {Shader,
            element.is(Kind::image) ? StorageImageArrayNonUniformIndexing : SampledImageArrayNonUniformIndexing};
  if (element.is(Kind::image))
    return {StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing};
  return {UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing};
}

}  // namespace

bool Emitter::is_in_memory(const Expr& expr) const {
  if (expr.has_value()) return false;
  if (expr.kind == ExprKind::variable) return !parameter_values_.contains(expr.variable);
  if (expr.kind == ExprKind::nonuniform) return expr.type->has(holds_opaque) && is_in_memory(*expr.operands[0]);
  if (!expr.is_part()) return expr.kind == ExprKind::dereference;
  // Only a vector can be indexed at run time as a value.
  return (expr.kind == ExprKind::index && !expr.operands[1]->is_known() && !expr.operands[0]->type->is_vector()) ||
         is_in_memory(*expr.operands[0]);
}

Reference Emitter::spilled(const Expr& expr) {
  if (!expr.has_value()) {
    const Id held = value(expr);
    const Reference place = temporary(expr.type);
    mark_exactly(expr.place);
    store(place, held);
    return place;
  }
  const Id contents = constant_value(expr);
  const auto [entry, is_new] = tables_.try_emplace(contents);
  if (!is_new) return entry->second;
  entry->second = {build_.global_variable(StorageClass::Private, type_id(expr.type), contents),
                   {},
                   StorageClass::Private,
                   expr.type};
  if (expr.variable != nullptr && !expr.is_part()) build_.name(entry->second.base, expr.variable->name);
  return entry->second;
}

Reference Emitter::reference(const Expr& expr) {
  if (!is_in_memory(expr)) return spilled(expr);
  Reference place;
  if (expr.kind == ExprKind::variable) {
    place = variable(*expr.variable);
  } else if (expr.kind == ExprKind::dereference) {
    const Structure& block = *expr.type->structure;
    place = {
        value(*expr.operands[0]), {}, StorageClass::PhysicalStorageBuffer, expr.type, {Arrangement::of_block(block)}};
    place.alignment = MemoryLayout::reference_alignment(block);
  } else {
    place = reference(*expr.operands[0]);
    if (expr.is_part()) select_part(place, expr);
  }
  place.flags = expr.flags;
  place.named_at = start_of(expr);
  return place;
}

void Emitter::select_part(Reference& whole, const Expr& part) {
  const Type& type = *whole.type;
  Arrangement& arrangement = whole.representation.arrangement;
  const auto picked = [&](uint32_t component) { return whole.swizzle.empty() ? component : whole.swizzle[component]; };
  if (part.kind == ExprKind::swizzle && !part.type->is_scalar()) {
    std::vector<uint32_t> picks;
    for (size_t index = 0; index < part.type->rows; ++index) picks.push_back(picked(part.swizzle[index]));
    whole.swizzle = std::move(picks);
    return;
  }
  if (part.kind == ExprKind::field) {
    whole.indices.push_back(build_.int_constant(static_cast<int32_t>(part.member)));
    if (whole.alignment != 0) lower_alignment(whole, layout_.offsets_of(*type.structure, arrangement)[part.member]);
    if (arrangement.packing != Packing::none) arrangement = arrangement.of_member(type.structure->members[part.member]);
  } else if (part.kind == ExprKind::swizzle || (type.is_vector() && part.operands[1]->is_known())) {
    whole.indices.push_back(
        build_.uint_constant(picked(part.kind == ExprKind::swizzle ? part.swizzle[0] : part.operands[1]->value[0])));
  } else {
    Id index = value(*part.operands[1]);
    if (!whole.swizzle.empty()) {
      mark_exactly(part.place);
      const std::vector<uint64_t> picks(whole.swizzle.begin(), whole.swizzle.end());
      index = operation(spv::Op::OpVectorExtractDynamic, numeric_type(Scalar::u32),
                        {constant(numeric_type(Scalar::u32, picks.size()), picks), index});
    }
    const bool is_descriptor = type.is(Kind::array) && whole.indices.empty() &&
                               (part.storage == Storage::uniform || part.storage == Storage::buffer);
    if (is_descriptor && !part.operands[1]->has_value()) {
      const auto [dynamic, nonuniform] = indexing_capabilities(whole, part.storage);
      build_.require((part.flags & flag::nonuniform) != 0 ? nonuniform : dynamic);
    }
    whole.indices.push_back(index);
  }
  if (whole.alignment != 0 && part.kind != ExprKind::field) {
    const bool steps_by_scalars = type.is_vector() || (type.is_matrix() && arrangement.is_row_major);
    lower_alignment(whole, steps_by_scalars ? bits_of(type.scalar) / 8 : layout_.extent_of(type, arrangement).stride);
  }
  whole.swizzle.clear();
  whole.type = part.type;
}

Id Emitter::mark_nonuniform(Id id, Flags flags) {
  if ((flags & flag::nonuniform) != 0 && nonuniform_.insert(id).second)
    build_.decorate(id, spv::Decoration::NonUniform);
  return id;
}

Id Emitter::pointer(const Reference& place) {
  if (place.indices.empty()) return place.base;
  mark_exactly(place.named_at);
  const Id type = build_.pointer_type(place.storage, type_id(place.type, place.representation));
  return mark_nonuniform(build_.emit(spv::Op::OpAccessChain, type, Operands{place.base}.add_all(place.indices)),
                         place.flags);
}

std::optional<spv::Scope> Emitter::coherence_of(Flags flags) {
  if ((flags & (flag::coherent | flag::is_volatile | flag::queue_family_coherent)) != 0) return spv::Scope::QueueFamily;
  if ((flags & flag::device_coherent) != 0) return spv::Scope::Device;
  if ((flags & flag::workgroup_coherent) != 0) return spv::Scope::Workgroup;
  return (flags & flag::subgroup_coherent) != 0 ? std::optional(spv::Scope::Subgroup) : std::nullopt;
}

Operands Emitter::memory_operands(const Reference& place, bool is_store) {
  using Access = spv::MemoryAccessMask;
  const StorageClass storage = place.storage;
  const bool is_common = storage == StorageClass::StorageBuffer || storage == StorageClass::PhysicalStorageBuffer ||
                         storage == StorageClass::Workgroup || storage == StorageClass::Uniform;
  Flags flags = is_common && unit_.uses_vulkan_memory_model ? place.flags : 0;
  if (storage == StorageClass::Workgroup && unit_.uses_vulkan_memory_model && !coherence_of(flags))
    flags |= flag::workgroup_coherent;
  const std::optional<spv::Scope> coherence = coherence_of(flags);

  Access mask = Access::MaskNone;
  if ((flags & flag::is_volatile) != 0) mask = mask | Access::Volatile;
  if (place.alignment != 0) mask = mask | Access::Aligned;
  if (coherence) mask = mask | (is_store ? Access::MakePointerAvailable : Access::MakePointerVisible);
  if (coherence || (flags & flag::nonprivate) != 0) mask = mask | Access::NonPrivatePointer;
  if (mask == Access::MaskNone) return {};
  Operands operands = {mask};
  // Vulkan wants no less than that of the largest scalar.
  if (place.alignment != 0)
    operands.add(std::max(place.alignment, layout_.extent_of(*place.type, {Packing::scalar}).alignment));
  if (coherence) operands.add(scope(*coherence));
  return operands;
}

Id Emitter::load(const Reference& place) {
  mark_exactly(place.named_at);
  const Id stored = build_.emit(spv::Op::OpLoad, type_id(place.type, place.representation),
                                Operands{pointer(place)}.add_all(memory_operands(place, false)));
  mark_nonuniform(stored, place.flags);
  if (place.type->has(holds_opaque)) return stored;
  const Id whole = change_layout(stored, place.type, place.representation.arrangement, {});
  if (place.swizzle.empty()) return whole;
  return operation(spv::Op::OpVectorShuffle, numeric_type(place.type->scalar, place.swizzle.size()),
                   Operands{whole, whole}.add_all(place.swizzle));
}

void Emitter::store(const Reference& place, Id value) {
  mark_exactly(place.named_at);
  if (place.swizzle.empty()) {
    const Id stored = change_layout(value, place.type, {}, place.representation.arrangement);
    return build_.emit(spv::Op::OpStore, Operands{pointer(place), stored}.add_all(memory_operands(place, true)));
  }
  // One at a time, as the other components may be another invocation's.
  for (uint32_t index = 0; index < place.swizzle.size(); ++index) {
    Reference component = place;
    component.swizzle.clear();
    component.type = place.type->part(0);
    component.indices.push_back(build_.uint_constant(place.swizzle[index]));
    lower_alignment(component, bits_of(place.type->scalar) / 8);
    store(component, extract({value, place.type}, index));
  }
}

}  // namespace lanewise::glsl
