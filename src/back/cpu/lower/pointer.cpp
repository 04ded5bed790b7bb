// A pointer chosen at run time is an i64 with a byte offset in its low half. The high half is a buffer's slot, or 1 for
// shared memory, and 0 in a null pointer. A device address is just itself.
#include "back/cpu/lower/pointer.h"

#include <span>

#include "back/cpu/lower/device_address.h"
#include "spirv/bits.h"

namespace lanewise::cpu::lowering {
namespace {

constexpr uint32_t invalid_offset = UINT32_MAX;

Space space_of(const Context& context, const Pointer& pointer) { return context.kernel.region(pointer.region).space; }

Value size_of_slot(Context& context, Value slot) { return context.parameter(slot * 4 + slot_sizes_offset); }

bool is_checked_by_length(const Pointer& pointer) { return (!pointer.size && !pointer.base) || !pointer.steps.empty(); }

// From the start of the slot or of shared memory, as an i64.
Value wide_offset(Context& context, const Pointer& pointer) {
  const uint64_t start = context.kernel.region(pointer.region).shared_start;
  Value offset = context.constant(Type::i64, std::min<uint64_t>(pointer.displacement, invalid_offset) + start);
  for (const Pointer::Step& step : pointer.steps) offset = offset + step.index.resize(Type::i64) * step.stride;
  return offset;
}

Value checked_offset(Value wide, Value valid) {
  return select(valid & (wide < invalid_offset), wide.resize(Type::i32), invalid_offset);
}

Pointer in_slot(Context& context, const Layout& layout, Value slot, Value offset) {
  Pointer pointer = start_of(context, RegionId::buffers, layout);
  pointer.slot = slot;
  pointer.size = size_of_slot(context, slot);
  pointer.steps = {{offset, 1, UINT32_MAX}};
  return pointer;
}

Pointer in_shared_memory(Context& context, const Layout& layout, Value offset) {
  const uint32_t size = context.kernel.shared_bytes;
  if (size == 0) return nowhere(context, layout);
  if (!context.shared_window) context.shared_window = context.kernel.add_region({.space = Space::shared, .size = size});
  Pointer pointer = start_of(context, *context.shared_window, layout);
  pointer.size = context.u32(size);
  pointer.steps = {{offset, 1, UINT32_MAX}};
  return pointer;
}

bool check_may_vary(Context& context, const Pointer& pointer) {
  const Space space = space_of(context, pointer);
  if (space == Space::buffer || space == Space::shared) return true;
  context.refuse_feature("a variable pointer outside storage buffers and shared memory");
  return false;
}

Value collapse(Context& context, const Pointer& pointer) {
  if (pointer.base) return device_address_of(pointer);
  if (!check_may_vary(context, pointer)) return context.constant(Type::i64, 0);
  const Value high = pointer.slot.value_or(context.u32(1)).resize(Type::i64);
  return high << 32 | byte_offset(context, pointer).resize(Type::i64);
}

Pointer expand(Context& context, const Instruction& type, Value bits) {
  if (spv::StorageClass{type.operand(0)} == spv::StorageClass::PhysicalStorageBuffer) {
    return at_device_address(context, context.layout(type.id_operand(1), spirv::Packing::decorated), bits);
  }
  const Value high = (bits >> 32).resize(Type::i32);
  const Value offset = bits.resize(Type::i32);
  if (spv::StorageClass{type.operand(0)} == spv::StorageClass::Workgroup) {
    const Layout& layout = context.layout(type.id_operand(1), context.shared_packing);
    return in_shared_memory(context, layout, select(equal(high, 0), invalid_offset, offset));
  }
  const Layout& layout = context.layout(type.id_operand(1), spirv::Packing::decorated);
  return in_slot(context, layout, min(high, context.slots.slot_count - 1), offset);
}

// Whether the steps' offset is at most `room`, given that `fits` says there is any.
Value steps_fit(std::span<const Pointer::Step> steps, Value fits, Value room) {
  const Pointer::Step& outer = steps.front();
  Value valid = outer.index < select(fits, room / outer.stride + 1, 0);
  if (steps.size() == 1) return valid;

  uint64_t inner_reach = 0;
  for (const Pointer::Step& step : steps.subspan(1)) inner_reach += uint64_t{step.length - 1} * step.stride;
  const bool may_wrap = inner_reach >= slot_headroom;
  Value offset = outer.index * outer.stride;
  for (const Pointer::Step& step : steps.subspan(1)) {
    const Value term = step.index * step.stride;
    if (may_wrap) valid = valid & (term <= room - offset);
    offset = offset + term;
  }
  return may_wrap ? valid : valid & (offset <= room);
}

}  // namespace

Pointer start_of(Context& context, RegionId region, const Layout& layout) {
  return {.layout = layout, .region = region, .valid = context.boolean(true)};
}

Pointer nowhere(Context& context, const Layout& layout) {
  return {.layout = layout, .region = RegionId::buffers, .valid = context.boolean(false), .slot = context.u32(0)};
}

Value slot_of(Context& context, const Handle& handle) {
  return handle.index + context.slots.resources[handle.resource].first;
}

Pointer start_of_buffer(Context& context, const Handle& handle) {
  const spirv::Resource& resource = context.entry.resources[handle.resource];
  const bool is_uniform = resource.kind == spirv::ResourceKind::uniform_buffer;
  Pointer pointer = start_of(context, is_uniform ? RegionId::uniforms : RegionId::buffers,
                             context.layout(resource.type, spirv::Packing::decorated));
  pointer.slot = slot_of(context, handle);
  pointer.descriptor = handle;
  pointer.size = size_of_slot(context, *pointer.slot);
  return pointer;
}

Pointer part_of(Context& context, Pointer pointer, uint32_t index) {
  const Layout& layout = pointer.layout;
  if (is_checked_by_length(pointer) && !layout.is_runtime_array() && index >= layout.part_count()) {
    pointer.valid = context.boolean(false);
  }
  pointer.displacement = spirv::saturating_add(pointer.displacement, layout.offset_of(index));
  pointer.layout = layout.part(index);
  return pointer;
}

Value index_word(Value index) {
  return index.type() == Type::i64 ? min(index, UINT32_MAX).resize(Type::i32) : index.resize(Type::i32, true);
}

Pointer element_of(Context& context, Pointer pointer, Value index) {
  const bool is_negative = index.node()->is_constant() && lane::sign_extend(index.node()->immediate, index.type()) < 0;
  if (pointer.base && pointer.steps.empty() && (index.type() == Type::i64 || is_negative)) {
    pointer.base = *pointer.base + index.resize(Type::i64, true) * pointer.layout.stride();
    pointer.layout = pointer.layout.part(0);
    return pointer;
  }
  if (index.type() == Type::i64) pointer.valid = pointer.valid & (index <= UINT32_MAX);
  index = index.resize(Type::i32, true);
  if (index.node()->is_constant()) return part_of(context, std::move(pointer), index.node()->immediate);

  const Layout& layout = pointer.layout;
  if (const auto stride = static_cast<uint32_t>(std::min<uint64_t>(layout.stride(), UINT32_MAX)); stride != 0) {
    // No index past this one has an offset that fits in 32 bits.
    const uint32_t reachable = (UINT32_MAX - 1) / stride + 1;
    const uint32_t length = layout.is_runtime_array() ? reachable : std::min(layout.part_count(), reachable);
    if (is_checked_by_length(pointer)) pointer.valid = pointer.valid & (index < length);
    pointer.steps.push_back({index, stride, length});
  }
  pointer.layout = layout.part(0);
  return pointer;
}

Pointer displaced(Context& context, const Pointer& pointer, Value count, uint32_t stride) {
  if (count.node()->is_constant(0) || !check_may_vary(context, pointer)) return pointer;
  if (pointer.base) {
    Pointer moved = pointer;
    moved.base = *pointer.base + count.resize(Type::i64, true) * stride;
    return moved;
  }
  const Value start = wide_offset(context, pointer);
  const Value offset =
      checked_offset(start + count.resize(Type::i64, true) * stride, pointer.valid & (start < invalid_offset));
  Pointer moved = pointer.slot ? in_slot(context, pointer.layout, *pointer.slot, offset)
                               : in_shared_memory(context, pointer.layout, offset);
  moved.is_volatile = pointer.is_volatile;
  return moved;
}

Value byte_offset(Context& context, const Pointer& pointer) {
  return checked_offset(wide_offset(context, pointer), pointer.valid);
}

lane::Address address_of(Context& context, const Pointer& pointer) {
  Value valid = pointer.valid;
  const uint64_t needed = spirv::saturating_add(pointer.displacement, pointer.layout.size());
  if (needed > slot_maximum_bytes) {
    valid = context.boolean(false);
  } else if (pointer.size) {
    const Value fits = needed <= *pointer.size;
    valid = valid & (pointer.steps.empty() ? fits : steps_fit(pointer.steps, fits, *pointer.size - needed));
  }

  Value offset = context.u32(0);
  for (const Pointer::Step& step : pointer.steps) offset = offset + step.index * step.stride;
  return {.region = pointer.region,
          .offset = offset.node(),
          .valid = valid.node(),
          .slot = pointer.slot ? pointer.slot->node() : nullptr,
          .displacement = static_cast<uint32_t>(pointer.displacement),
          // Other memory belongs to one thread.
          .is_volatile = pointer.is_volatile && pointer.region == RegionId::buffers};
}

Pointer pointer_of(Context& context, Id id) {
  const Operand& operand = context.operand(id);
  if (operand.pointer) return *operand.pointer;
  if (!operand.handle) return expand(context, context.module.at(context.type_of(id)), operand.scalars.front());
  context.refuse_feature("using a whole array of buffers");
  return nowhere(context, context.layout(context.pointee_of(id)));
}

Values scalars_of(Context& context, Id id) {
  const Operand& operand = context.operand(id);
  if (operand.pointer) return {collapse(context, *operand.pointer)};
  if (!operand.handle) return operand.scalars;
  context.refuse_feature("choosing between descriptors other than by an index");
  return Values(context.layout(context.type_of(id)).element_count(), context.constant(Type::i64, 0));
}

}  // namespace lanewise::cpu::lowering
