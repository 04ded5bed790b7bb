#include "back/cpu/lower/device_address.h"

#include "back/cpu/lower/pointer.h"

namespace lanewise::cpu::lowering {
namespace {

// As an access to the last buffer that starts at or before `key`.
lane::Address in_buffer_at(Context& context, Pointer pointer, Value key) {
  const uint32_t table = context.slots.address_table();
  const Value index = key.with(context.build.make(Op::find_buffer, Type::i32, {key.node()}, table));
  const Value range = index * sizeof(AddressRange) + (table + address_ranges_offset);
  const Value size = context.parameter(range + offsetof(AddressRange, size));
  const Value distance = *pointer.base - context.parameter(range + offsetof(AddressRange, start), Type::i64);

  pointer.base.reset();
  pointer.slot = index + context.slots.slot_count;
  if (pointer.steps.empty()) {
    // One compare with a uniform, for a base that differs from lane to lane.
    const uint64_t needed =
        std::min<uint64_t>(pointer.displacement, UINT32_MAX) + std::min<uint64_t>(pointer.layout.size(), UINT32_MAX);
    const Value wide_size = size.resize(Type::i64);
    pointer.valid = pointer.valid & (distance < select(needed <= wide_size, wide_size - needed + 1, 0));
  } else {
    pointer.size = select(distance <= size.resize(Type::i64), size - distance.resize(Type::i32), 0);
  }
  lane::Address address = address_of(context, pointer);
  address.offset = (distance.resize(Type::i32) + context.value(address.offset)).node();
  return address;
}

// This does not observe subgroups: any batch will do.
Value in_first_lane(Context& context, Value value) {
  lane::Builder& build = context.build;
  const Value lanes = value.with(build.make(Op::ballot, Type::i64, {build.boolean(true)}));
  const Value first = lanes.apply(Op::trailing_zeros).resize(Type::i32);
  return value.with(build.make(Op::shuffle, value.type(), {value.node(), first.node()}));
}

}  // namespace

Pointer at_device_address(Context& context, const Layout& layout, Value address) {
  Pointer pointer = start_of(context, RegionId::buffers, layout);
  pointer.base = address;
  return pointer;
}

Value device_address_of(const Pointer& pointer) {
  Value address = *pointer.base + pointer.displacement;
  for (const Pointer::Step& step : pointer.steps) address = address + step.index.resize(Type::i64, true) * step.stride;
  return address;
}

lane::Address in_likely_buffer(Context& context, const Pointer& pointer) {
  return in_buffer_at(context, pointer, in_first_lane(context, *pointer.base));
}

lane::Address in_own_buffer(Context& context, const Pointer& pointer) {
  Pointer whole = at_device_address(context, pointer.layout, device_address_of(pointer));
  whole.is_volatile = pointer.is_volatile;
  return in_buffer_at(context, whole, *whole.base);
}

}  // namespace lanewise::cpu::lowering
