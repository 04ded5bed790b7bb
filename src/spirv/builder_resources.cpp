// The builder's built-in variables, buffers and push constants.
#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/multiples.h"
#include "spirv/bits.h"
#include "spirv/builder_state.h"

namespace lanewise::spirv {
namespace {

// How many 32-bit unsigned integers it has; 0 if its type is the caller's to give.
uint32_t built_in_components(spv::BuiltIn which) {
  using enum spv::BuiltIn;
  switch (which) {
    case LocalInvocationIndex:
    case NumSubgroups:
    case SubgroupId:
    case SubgroupSize:
    case SubgroupLocalInvocationId: return 1;
    case GlobalInvocationId:
    case LocalInvocationId:
    case WorkgroupId:
    case NumWorkgroups: return 3;
    case SubgroupEqMask:
    case SubgroupGeMask:
    case SubgroupGtMask:
    case SubgroupLeMask:
    case SubgroupLtMask: return 4;
    default: return 0;
  }
}

Id bound_at(Builder& build, uint32_t set, uint32_t binding, Id variable) {
  build.decorate(variable, spv::Decoration::DescriptorSet, {set});
  build.decorate(variable, spv::Decoration::Binding, {binding});
  return variable;
}

}  // namespace

// Gives types the decorations of std140 or std430.
class Builder::BlockLayout {
 public:
  struct Laid {
    Id type = Id::none;
    uint64_t size = 0;
    uint32_t alignment = 1;
    uint32_t matrix_stride = 0;
    bool is_unbounded = false;
  };

  BlockLayout(Builder& build, bool is_std140) : build_(build), module_(build.module_), least_(is_std140 ? 16 : 1) {}

  // `own` is a struct of these members whose offsets are to be kept, if there is one.
  Laid structure(const std::vector<BlockMember>& members, Id own = Id::none) {
    Laid whole{own, 0, least_};
    std::vector<Id> types;
    std::vector<std::pair<uint64_t, uint32_t>> offsets_and_strides;
    for (uint32_t index = 0; index < members.size(); ++index) {
      if (whole.is_unbounded) return {build_.mistake("an array of no fixed length must come last in its block")};
      const Laid part = of(members[index].type);
      const auto given = module_.member_decoration(own, index, spv::Decoration::Offset);
      const uint64_t offset = given ? given->front() : round_up(whole.size, part.alignment);
      types.push_back(part.type);
      offsets_and_strides.emplace_back(offset, part.matrix_stride);
      whole.size = std::max(whole.size, checked(offset + part.size));
      whole.alignment = std::max(whole.alignment, part.alignment);
      whole.is_unbounded = part.is_unbounded;
    }
    whole.size = round_up(whole.size, whole.alignment);
    if (own != Id::none) return whole;
    whole.type = build_.struct_type(types);
    for (uint32_t index = 0; index < members.size(); ++index) {
      const auto [offset, stride] = offsets_and_strides[index];
      if (!members[index].name.empty()) build_.name_member(whole.type, index, members[index].name);
      build_.decorate_member(whole.type, index, spv::Decoration::Offset, {offset});
      if (stride == 0) continue;
      build_.decorate_member(whole.type, index, spv::Decoration::ColMajor);
      build_.decorate_member(whole.type, index, spv::Decoration::MatrixStride, {stride});
    }
    return whole;
  }

 private:
  uint64_t checked(uint64_t size) {
    if (size <= std::numeric_limits<uint32_t>::max()) return size;
    build_.mistake("a block must be smaller than 4 GiB");
    return 0;
  }

  Laid of(Id type) {
    if (const auto known = laid_.find(type); known != laid_.end()) return known->second;
    const Instruction* definition = build_.definition_of(type);
    const Laid laid = definition != nullptr ? lay_out(*definition) : Laid();
    return laid_[type] = laid;
  }

  Laid lay_out(const Instruction& type) {
    const Id id = type.result();
    switch (type.opcode()) {
      case spv::Op::OpTypeInt:
      case spv::Op::OpTypeFloat: return {id, (width_of(type) + 7) / 8, (width_of(type) + 7) / 8};
      case spv::Op::OpTypePointer: return {id, 8, 8};
      case spv::Op::OpTypeVector: {
        const Laid component = of(type.id_operand(0));
        return {id, component.size * type.operand(1), component.alignment * (type.operand(1) == 2 ? 2 : 4)};
      }
      case spv::Op::OpTypeMatrix: {
        const uint32_t stride = std::max(of(type.id_operand(0)).alignment, least_);
        return {id, uint64_t{stride} * type.operand(1), stride, stride};
      }
      case spv::Op::OpTypeArray:
      case spv::Op::OpTypeRuntimeArray: return array(type);
      case spv::Op::OpTypeStruct: {
        std::vector<BlockMember> members;
        for (uint32_t at = 0; at < type.operand_count(); ++at)
          members.push_back({module_.member_name(id, at), type.id_operand(at)});
        return structure(members, module_.member_decoration(id, 0, spv::Decoration::Offset) ? id : Id::none);
      }
      default: return {build_.mistake(fmt::format("a block cannot hold an {}", opcode_name(type.opcode())))};
    }
  }

  Laid array(const Instruction& type) {
    const Laid element = of(type.id_operand(0));
    if (element.is_unbounded) return {build_.mistake("the elements of an array in a block must have a fixed size")};
    const uint32_t alignment = std::max(element.alignment, least_);
    const auto given = module_.decoration(type.result(), spv::Decoration::ArrayStride);
    const auto stride = given ? given->front() : static_cast<uint32_t>(checked(round_up(element.size, alignment)));
    if (type.opcode() == spv::Op::OpTypeRuntimeArray) {
      return {build_.runtime_array_type(element.type, stride), 0, alignment, element.matrix_stride, true};
    }
    // Nothing can be placed after an array whose length specialisation may change.
    const std::optional<uint64_t> length = module_.scalar_constant_bits(type.id_operand(1));
    return {build_.array_type(element.type, type.id_operand(1), stride),
            checked(saturating_multiply(length.value_or(0), stride)), alignment, element.matrix_stride, !length};
  }

  Builder& build_;
  const Module& module_;
  uint32_t least_;  // alignment of arrays, columns and structs
  std::unordered_map<Id, Laid> laid_;
};

Id Builder::built_in(spv::BuiltIn which, Id type, spv::StorageClass storage) {
  const auto number = static_cast<uint32_t>(which);
  Id& variable = state_->built_ins[uint64_t{Word(storage).value} << 32 | number];
  if (module_.find(variable) != nullptr) return variable;
  for (const Instruction& global : module_.section(Section::globals)) {
    if (global.opcode() != spv::Op::OpVariable || spv::StorageClass{global.operand(0)} != storage) continue;
    const auto given = module_.decoration(global.result(), spv::Decoration::BuiltIn);
    if (given && given->front() == number) return variable = global.result();
  }
  if (type == Id::none) {
    const uint32_t count = built_in_components(which);
    if (count == 0) return mistake(fmt::format("the built-in {} needs a type", enumerant_name("BuiltIn", number)));
    type = count == 1 ? uint_type() : vector_type(uint_type(), count);
  }
  variable = global_variable(storage, type);
  decorate(variable, spv::Decoration::BuiltIn, {which});
  return variable;
}

Id Builder::storage_buffer(uint32_t set, uint32_t binding, const std::vector<BlockMember>& members) {
  return bound_at(*this, set, binding, block_variable(spv::StorageClass::StorageBuffer, members));
}

Id Builder::uniform_buffer(uint32_t set, uint32_t binding, const std::vector<BlockMember>& members) {
  return bound_at(*this, set, binding, block_variable(spv::StorageClass::Uniform, members));
}

Id Builder::push_constants(const std::vector<BlockMember>& members) {
  return block_variable(spv::StorageClass::PushConstant, members);
}

Id Builder::block_variable(spv::StorageClass storage, const std::vector<BlockMember>& members) {
  const Id block = BlockLayout(*this, storage == spv::StorageClass::Uniform).structure(members).type;
  decorate(block, spv::Decoration::Block);
  return global_variable(storage, block);
}

}  // namespace lanewise::spirv
