// Types and constants. A type that lies in a block has a copy for each layout, and a boolean is a uint there.
#include <algorithm>

#include "front/glsl/emit/emitter.h"
#include "front/glsl/fold/scalars.h"
#include "front/glsl/tree/type_names.h"

namespace lanewise::glsl {

Id Emitter::type_id(const Type* type, Representation representation) {
  if (type->is(Kind::reference) || type->is_opaque()) representation.arrangement = {};
  if (type->is(Kind::numeric)) {
    const bool is_stored = type->scalar == Scalar::boolean && representation.arrangement.packing != Packing::none;
    if (is_stored) type = type->with_scalar(Scalar::u32);
    representation = {};
  }
  if (const auto known = types_.find({type, representation}); known != types_.end()) return known->second;
  ++type_depth_;
  const Id id = types_[{type, representation}] = make_type(*type, representation);
  if (type_depth_ == 1) complete_references();
  --type_depth_;
  return id;
}

Id Emitter::make_type(const Type& type, Representation representation) {
  switch (type.kind) {
    case Kind::numeric:
      if (type.is_scalar()) return scalar_type(type.scalar);
      return type.is_matrix() ? build_.matrix_type(type_id(type.part(0)), type.columns)
                              : build_.vector_type(type_id(type.part(0)), type.rows);
    case Kind::array: {
      const bool is_laid_out =
          representation.arrangement.packing != Packing::none &&
          !(type.element->without_arrays()->is(Kind::structure) && type.without_arrays()->structure->is_block);
      const uint32_t stride = is_laid_out ? layout_.extent_of(type, representation.arrangement).stride : 0;
      const Id element = type_id(type.element, representation);
      if (type.sizing == Sizing::runtime) return build_.runtime_array_type(element, stride);
      return build_.array_type(element,
                               type.specialized_length != nullptr ? constant_value(*type.specialized_length)
                                                                  : build_.uint_constant(type.length),
                               stride);
    }
    case Kind::structure: return struct_type(*type.structure, representation.arrangement);
    case Kind::reference: {
      // A block may hold references to itself.
      const Id id = forward_references_.emplace_back(module_.new_id(), type.structure).first;
      build_.make(spv::Op::OpTypeForwardPointer, Id::none, {id, spv::StorageClass::PhysicalStorageBuffer});
      return id;
    }
    case Kind::spirv: return build_.type(spv::Op{type.spirv->opcode}, operands_of(*type.spirv));
    case Kind::sampler: return build_.type(spv::Op::OpTypeSampler);
    case Kind::combined:
      return has_sampler(type) ? build_.type(spv::Op::OpTypeSampledImage, {image_type(type, {})})
                               : image_type(type, {});
    case Kind::texture:
    case Kind::image:
    case Kind::subpass: return image_type(type, representation.format);
    default: return build_.void_type();
  }
}

void Emitter::complete_references() {
  while (!forward_references_.empty()) {
    const auto [id, block] = forward_references_.back();
    forward_references_.pop_back();
    const Operands operands = {spv::StorageClass::PhysicalStorageBuffer,
                               type_id(block->type, {Arrangement::of_block(*block)})};
    module_.add_to_section(module_.create(spv::Op::OpTypePointer, Id::none, id, operands));
  }
}

bool Emitter::is_only_stored(const Type& type) const {
  return type.is(Kind::numeric) && !language_.allows(arithmetic_gate(type.scalar));
}

Id Emitter::scalar_type(Scalar scalar) {
  if (scalar == Scalar::boolean) return build_.bool_type();
  // With this, the builder asks for no arithmetic that a device may lack.
  if (!language_.allows(arithmetic_gate(scalar))) {
    build_.require(bits_of(scalar) == 8 ? spv::Capability::StorageBuffer8BitAccess
                                        : spv::Capability::StorageBuffer16BitAccess);
  } else if (bits_of(scalar) < 32) {
    build_.require(is_float(scalar)       ? spv::Capability::Float16
                   : bits_of(scalar) == 8 ? spv::Capability::Int8
                                          : spv::Capability::Int16);
  }
  return is_float(scalar)    ? build_.float_type(bits_of(scalar))
         : is_signed(scalar) ? build_.int_type(bits_of(scalar))
                             : build_.uint_type(bits_of(scalar));
}

// SPIR-V 1.6 has no sampler for a texel buffer.
bool Emitter::has_sampler(const Type& type) const {
  return type.is(Kind::combined) && (type.image.dim != spv::Dim::Buffer || language_.env.spirv_minor < 6);
}

Id Emitter::image_type(const Type& type, spv::ImageFormat format) {
  const ImageShape& shape = type.image;
  const bool is_sampled = type.is(Kind::texture) || type.is(Kind::combined);
  if (shape.dim == spv::Dim::Rect) report_.give_up(place_, "Vulkan has no {}", name_of(type));
  if (bits_of(type.scalar) == 64) build_.require(spv::Capability::Int64ImageEXT);
  return build_.type(spv::Op::OpTypeImage, {scalar_type(type.scalar), shape.dim, shape.is_shadow, shape.is_arrayed,
                                            shape.is_multisampled, is_sampled ? 1 : 2, format});
}

Id Emitter::struct_type(const Structure& structure, Arrangement arrangement) {
  std::vector<Id> members;
  for (const Variable& member : structure.members)
    members.push_back(
        type_id(member.type, {arrangement.packing != Packing::none ? arrangement.of_member(member) : arrangement}));
  const Id id = build_.struct_type(members);
  if (!structure.name.empty()) build_.name(id, structure.name);
  if (structure.is_block) {
    const bool is_old_buffer =
        structure.qualifiers.storage == Storage::buffer &&
        storage_class_of({.qualifiers = structure.qualifiers, .is_global = true}) == spv::StorageClass::Uniform;
    build_.decorate(id, is_old_buffer ? spv::Decoration::BufferBlock : spv::Decoration::Block);
  }
  for (uint32_t index = 0; index < members.size(); ++index) decorate_member(id, structure, index, arrangement);
  return id;
}

void Emitter::decorate_member(Id id, const Structure& structure, uint32_t index, Arrangement arrangement) {
  const Variable& member = structure.members[index];
  const auto add = [&](spv::Decoration decoration, const Operands& operands) {
    build_.decorate_member(id, index, decoration, operands);
  };
  build_.name_member(id, index, member.name);
  const Flags untrue = unit_.written_references.contains(&structure) ? flag::readonly : 0;
  const Flags own = member.qualifiers.flags & ~flag::per_vertex;  // that one goes on the block's variable
  decorate(member, (own | (structure.qualifiers.flags & flag::memory)) & ~untrue, add);
  decorate_from_source(member, id, index);
  if (arrangement.packing == Packing::none) return;
  add(spv::Decoration::Offset, {layout_.offsets_of(structure, arrangement)[index]});
  const Type& element = *member.type->without_arrays();
  if (!element.is_matrix()) return;
  add(arrangement.of_member(member).is_row_major ? spv::Decoration::RowMajor : spv::Decoration::ColMajor, {});
  add(spv::Decoration::MatrixStride, {layout_.extent_of(element, arrangement.of_member(member)).stride});
}

Id Emitter::constant(const Type* type, Values value) {
  if (type->is_scalar()) return build_.constant_with_bits(type_id(type), to_bits(type->scalar, value[0]));
  const bool is_large = !type->is(Kind::numeric);
  if (const auto known = aggregates_.find({type, value.data()}); is_large && known != aggregates_.end())
    return known->second;
  std::vector<Id> parts;
  for (uint64_t index = 0, first = 0; index < type->part_count(); first += type->part(index++)->scalars) {
    parts.push_back(constant(type->part(index), value.subspan(first, type->part(index)->scalars)));
  }
  const Id id = build_.composite_constant(type_id(type), parts);
  return is_large ? aggregates_[{type, value.data()}] = id : id;
}

Id Emitter::change_layout(Id value, const Type* type, Arrangement from, Arrangement to) {
  const Id wanted = type_id(type, {to});
  if (type_id(type, {from}) == wanted) return value;
  if (type->is(Kind::numeric)) {
    const Type* stored = type->with_scalar(Scalar::u32);
    return to.packing == Packing::none ? convert({value, stored}, type) : convert({value, type}, stored);
  }
  if (language_.env.spirv_minor >= 4 && !type->has(holds(Scalar::boolean)))
    return build_.emit(spv::Op::OpCopyLogical, wanted, {value});
  if (type->specialized_length != nullptr)
    report_.give_up(place_, "an array whose length can be specialised cannot be copied whole here");
  std::vector<Id> parts;
  for (uint32_t index = 0; index < type->part_count(); ++index) {
    mark_line({});
    const auto inner = [&](Arrangement outer) {
      return type->is(Kind::structure) && outer.packing != Packing::none
                 ? outer.of_member(type->structure->members[index])
                 : outer;
    };
    const Id part = build_.emit(spv::Op::OpCompositeExtract, type_id(type->part(index), {inner(from)}), {value, index});
    parts.push_back(change_layout(part, type->part(index), inner(from), inner(to)));
  }
  return build_.emit(spv::Op::OpCompositeConstruct, wanted, Operands().add_all(parts));
}

}  // namespace lanewise::glsl
