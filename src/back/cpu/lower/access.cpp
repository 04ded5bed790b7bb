// The instructions that make pointers, and load and store through them.
#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/variables.h"
#include "base/multiples.h"

namespace lanewise::cpu::lowering {
namespace {

// Whether the memory operands that start at `first` say that other threads take part.
bool has_volatile_operands(const Operation& op, size_t first) {
  using Mask = spv::MemoryAccessMask;
  constexpr uint32_t shared_with_others = static_cast<uint32_t>(Mask::Volatile) |
                                          static_cast<uint32_t>(Mask::MakePointerAvailable) |
                                          static_cast<uint32_t>(Mask::MakePointerVisible);
  return first < op.operand_count() && (op.literal(first) & shared_with_others) != 0;
}

Pointer accessed(const Operation& op, size_t index, bool is_volatile) {
  Pointer pointer = pointer_of(op.context, op.id(index));
  pointer.is_volatile |= is_volatile;
  return pointer;
}

void copy_memory(const Operation& op) {
  // The source may have memory operands of its own, after the target's. Any doubt makes both volatile.
  const bool is_volatile = has_volatile_operands(op, 2) || op.operand_count() > 4 ||
                           (op.operand_count() == 4 && op.literal(2) == 0 && has_volatile_operands(op, 3));
  copy(op.context, accessed(op, 0, is_volatile), accessed(op, 1, is_volatile));
}

Pointer member_of(Context& context, Pointer pointer, uint32_t member) {
  for (const auto decoration : {spv::Decoration::Volatile, spv::Decoration::Coherent}) {
    pointer.is_volatile |= context.module.member_decoration(pointer.layout.type(), member, decoration).has_value();
  }
  return part_of(context, std::move(pointer), member);
}

bool follow_indices(const Operation& op, Pointer pointer, size_t first) {
  for (size_t index = first; index < op.operand_count(); ++index) {
    const bool is_struct = op.context.module.at(pointer.layout.type()).opcode() == OpTypeStruct;
    pointer = is_struct ? member_of(op.context, std::move(pointer), op.constant(index))
                        : element_of(op.context, std::move(pointer), op.scalar(index));
  }
  return op.give(Operand{.pointer = std::move(pointer)});
}

Operand descriptor_at(const Operation& op, Handle array, size_t index) {
  array.index = min(index_word(op.scalar(index)), op.context.slots.resources[array.resource].count);
  return descriptor_operand(op.context, array);
}

bool access_chain(const Operation& op) {
  const Operand& base = op.context.operand(op.id(0));
  if (op.operand_count() == 1) return op.give(base);
  if (!base.handle) return follow_indices(op, pointer_of(op.context, op.id(0)), 1);
  Operand element = descriptor_at(op, *base.handle, 1);
  return element.pointer ? follow_indices(op, *element.pointer, 2) : op.give(std::move(element));
}

// Between the elements of the array that the first operand points into.
uint32_t pointer_stride(const Operation& op) {
  Context& context = op.context;
  const auto decorated = context.module.decoration(context.type_of(op.id(0)), spv::Decoration::ArrayStride);
  const Pointer pointer = pointer_of(context, op.id(0));
  const bool is_tight = !pointer.slot && !pointer.base && context.shared_packing == spirv::Packing::tight;
  if (decorated && !is_tight) return decorated->front();
  return round_up(pointer.layout.size(), pointer.layout.alignment());
}

Value pointer_difference(const Operation& op) {
  return apply(Op::sdiv, op.scalar(0) - op.scalar(1), pointer_stride(op)).resize(op.result_type());
}

Value array_length(const Operation& op) {
  const Pointer array = part_of(op.context, pointer_of(op.context, op.id(0)), op.literal(1));
  if (!array.size || array.displacement > slot_maximum_bytes) return op.context.u32(0);
  return (max(*array.size, array.displacement) - array.displacement) / array.layout.stride();
}

bool is_opaque(const Operation& op) {
  return op.context.operand(op.id(0)).handle && op.result_layout().element_count() == 0;
}

}  // namespace

bool lower_access(const Operation& op) {
  Context& context = op.context;
  switch (op.opcode()) {
    case OpVariable: declare_local(context, op.instruction); return true;
    case OpLoad:
      if (is_opaque(op)) return op.give(context.operand(op.id(0)));
      return op.give(read(context, accessed(op, 0, has_volatile_operands(op, 1))));
    case OpStore:
      if (context.constant_variables.contains(op.id(0))) return true;
      write(context, accessed(op, 0, has_volatile_operands(op, 2)), op.id(1));
      return true;
    case OpCopyMemory: copy_memory(op); return true;
    case OpAccessChain:
    case OpInBoundsAccessChain: return access_chain(op);
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
      return follow_indices(op, displaced(context, pointer_of(context, op.id(0)), op.scalar(1), pointer_stride(op)), 2);
    case OpArrayLength: return op.give(array_length(op));
    case OpPtrEqual: return op.each(Op::eq);
    case OpPtrNotEqual: return op.each(Op::ne);
    case OpPtrDiff: return op.give(pointer_difference(op));
    default: return false;
  }
}

}  // namespace lanewise::cpu::lowering
