#include "back/cpu/lower/opaque.h"

#include "back/cpu/lower/packing.h"
#include "back/cpu/lower/pointer.h"
#include "spirv/opaque.h"

namespace lanewise::cpu::lowering {
namespace {

bool is_push_constant(const Pointer& pointer) {
  return pointer.slot && pointer.slot->node()->is_constant(push_constant_slot);
}

Values descriptor_words(Context& context, const Handle& handle) {
  const spirv::Resource& resource = context.entry.resources[handle.resource];
  return {context.u32(resource.set), context.u32(resource.binding), handle.index};
}

Values pointer_words(Context& context, const Pointer& pointer) {
  Values words = {context.u32(spirv::push_constant_set), context.u32(0), context.u32(0)};
  if (pointer.descriptor) {
    words = descriptor_words(context, *pointer.descriptor);
  } else if (!is_push_constant(pointer)) {
    context.refuse("an action cannot be given a pointer that is chosen at run time");
  }
  words.push_back(byte_offset(context, pointer));
  return words;
}

Values operand_words(const Operation& op, size_t index) {
  Context& context = op.context;
  const Instruction& type = context.module.at(context.type_of(op.id(index)));
  const Operand& operand = context.operand(op.id(index));
  if (type.opcode() == OpTypePointer && spv::StorageClass{type.operand(0)} != spv::StorageClass::PhysicalStorageBuffer)
    return pointer_words(context, pointer_of(context, op.id(index)));
  if (!operand.handle) return op.scalars(index);
  Values words = descriptor_words(context, *operand.handle);
  if (type.opcode() == OpTypeSampledImage) {
    const Values sampler = descriptor_words(context, operand.sampler.value_or(*operand.handle));
    words.insert(words.end(), sampler.begin(), sampler.end());
  }
  return words;
}

}  // namespace

bool lower_opaque_call(const Operation& op, uint32_t number) {
  Context& context = op.context;
  bool has_large_value = is_large(op.result_layout());
  for (size_t index = 0; index < op.operand_count(); ++index) has_large_value |= is_large(op.layout(index));
  if (has_large_value) {
    context.refuse("an action cannot take or give a value of so many scalars");
    return true;
  }

  lane::Nodes operands;
  for (size_t index = 0; index < op.operand_count(); ++index) {
    for (const Value word : operand_words(op, index)) operands.push_back(word.node());
  }
  context.build.make(Op::call, Type::none, std::move(operands), number);
  Values results;
  spirv::for_each_element(op.result_layout(), [&](const spirv::Element& element) {
    results.push_back(context.value(context.build.make(Op::result, lane_type(element.type), {}, element.index)));
  });
  return op.give_bits(std::move(results));
}

bool is_fetched(const Context& context, const Pointer& pointer) {
  return context.embedding.fetches_constants && pointer.region == RegionId::uniforms &&
         !(pointer.descriptor && context.entry.resources[pointer.descriptor->resource].is_array);
}

Values fetch(Context& context, Pointer pointer) {
  uint64_t buffer = uint64_t{spirv::push_constant_set} << 32;
  if (pointer.descriptor) {
    const spirv::Resource& resource = context.entry.resources[pointer.descriptor->resource];
    buffer = uint64_t{resource.set} << 32 | resource.binding;
    pointer.size = context.u32(context.layout(resource.type, spirv::Packing::decorated).size());
  }
  const lane::Address start = address_of(context, pointer);
  const Value valid = context.value(start.valid);
  Values scalars;
  spirv::for_each_element(pointer.layout, [&](const spirv::Element& element) {
    const Value offset = select(valid, context.value(start.offset) + (start.displacement + element.offset), 0);
    const auto word = [&](uint32_t number) {
      if (start.valid->is_constant(0)) return context.u32(0);
      const Value index = (offset >> 2) + number;
      return select(valid, context.value(context.build.make(Op::fetch, Type::i32, {index.node()}, buffer)), 0);
    };
    const Type type = lane_type(element.type);
    const Value low = element.type.bits < 32 ? word(0) >> (offset & 3) * 8 : word(0);
    scalars.push_back(regroup_bits(element.type.bits == 64 ? Values{low, word(1)} : Values{low}, type).front());
  });
  return scalars;
}

}  // namespace lanewise::cpu::lowering
