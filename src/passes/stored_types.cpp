#include "passes/stored_types.h"

#include <algorithm>

#include "base/error.h"
#include "base/multiples.h"

namespace lanewise::passes {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Op;

constexpr uint64_t most_stored_bytes = uint64_t{1} << 27;  // all that Vulkan promises a storage buffer
constexpr uint32_t deepest_stored_type = 255;

Error too_large_to_store() { return unsupported({}, "the buffer would have more than {} bytes", most_stored_bytes); }

}  // namespace

Result<StoredTypes::Form> StoredTypes::form_of(Id type) {
  if (const auto known = forms_.find(type); known != forms_.end()) return known->second;
  if (depth_ == deepest_stored_type) return unsupported({}, "a type is nested more than {} deep", deepest_stored_type);
  ++depth_;
  const Result<Form> form = make_form(module_.at(type));
  --depth_;
  if (form) forms_[type] = *form;
  return form;
}

Result<StoredTypes::Form> StoredTypes::struct_of(const std::vector<Id>& members) {
  std::vector<Id> types;
  for (const Id member : members) types.push_back(LW_TRY(form_of(member)).type);
  Form whole = {.type = build_.struct_type(types)};
  for (uint32_t index = 0; index < members.size(); ++index) {
    const Form& member = forms_.at(members[index]);
    const uint64_t offset = round_up(whole.size, member.alignment);
    build_.decorate_member(whole.type, index, spv::Decoration::Offset, {offset});
    if (member.matrix_stride != 0) {
      build_.decorate_member(whole.type, index, spv::Decoration::ColMajor);
      build_.decorate_member(whole.type, index, spv::Decoration::MatrixStride, {member.matrix_stride});
    }
    whole.size = offset + member.size;
    whole.alignment = std::max(whole.alignment, member.alignment);
    whole.steps += member.steps;
  }
  whole.size = round_up(whole.size, whole.alignment);
  if (whole.size > most_stored_bytes) return too_large_to_store();
  return whole;
}

Result<StoredTypes::Form> StoredTypes::make_form(const Instruction& type) {
  switch (type.opcode()) {
    case Op::OpTypeBool: return Form{build_.uint_type(), 4, 4};
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      require_storage_of(type.operand(0));
      return Form{type.result(), type.operand(0) / 8, type.operand(0) / 8};
    case Op::OpTypeVector: {
      const Form part = LW_TRY(form_of(type.id_operand(0)));
      const uint32_t count = type.operand(1);
      return Form{build_.vector_type(part.type, count), part.size * count, part.alignment * (count == 3 ? 4 : count)};
    }
    case Op::OpTypeMatrix: {
      const uint32_t stride = LW_TRY(form_of(type.id_operand(0))).alignment;
      return Form{type.result(), uint64_t{stride} * type.operand(1), stride, stride};
    }
    case Op::OpTypeArray: {
      const Form element = LW_TRY(form_of(type.id_operand(0)));
      const std::optional<uint64_t> length = module_.scalar_constant_bits(type.id_operand(1));
      if (!length) return unsupported({}, "an array's length is a specialisation constant; run 'specialize' first");
      const uint64_t stride = round_up(element.size, element.alignment);
      if (stride == 0) return unsupported({}, "an array of empty structs has no layout");
      if (*length > most_stored_bytes / stride) return too_large_to_store();
      return Form{build_.array_type(element.type, type.id_operand(1), static_cast<uint32_t>(stride)), stride * *length,
                  element.alignment, element.matrix_stride, 1 + element.steps * *length};
    }
    case Op::OpTypeStruct: {
      std::vector<Id> members;
      for (const uint32_t member : type.operands()) members.push_back(Id{member});
      const Form form = LW_TRY(struct_of(members));
      for (uint32_t index = 0; index < members.size(); ++index) {
        const std::string name = module_.member_name(type.result(), index);
        if (!name.empty()) build_.name_member(form.type, index, name);
      }
      return form;
    }
    case Op::OpTypePointer:
      if (static_cast<spv::StorageClass>(type.operand(0)) != spv::StorageClass::PhysicalStorageBuffer) break;
      return Form{type.result(), 8, 8};
    default: break;
  }
  return error({}, "the type {} cannot be in a buffer", module_.describe(type.result()));
}

void StoredTypes::require_storage_of(uint32_t bits) {
  if (bits == 16) build_.require(spv::Capability::StorageBuffer16BitAccess);
  if (bits == 8) build_.require(spv::Capability::StorageBuffer8BitAccess);
}

Id StoredTypes::convert(Id value, Id type) {
  const Id from = module_.at(value).type();
  if (from == type) return value;

  const Instruction& target = module_.at(type);
  const bool is_struct = target.opcode() == Op::OpTypeStruct;
  if (is_struct || target.opcode() == Op::OpTypeArray) {
    const uint64_t count = is_struct ? target.operand_count() : *module_.scalar_constant_bits(target.id_operand(1));
    spirv::Operands parts;
    for (uint32_t index = 0; index < count; ++index) {
      const uint32_t operand = is_struct ? index : 0;
      const Id part = build_.emit(Op::OpCompositeExtract, module_.at(from).id_operand(operand), {value, index});
      parts.add(convert(part, target.id_operand(operand)));
    }
    return build_.emit(Op::OpCompositeConstruct, type, parts);
  }

  const Instruction& scalar = target.opcode() == Op::OpTypeVector ? module_.at(target.id_operand(0)) : target;
  if (scalar.opcode() == Op::OpTypeBool) return build_.emit(Op::OpINotEqual, type, {value, build_.constant(from, 0)});
  return build_.emit(Op::OpSelect, type, {value, build_.constant(type, 1), build_.constant(type, 0)});
}

}  // namespace lanewise::passes
