#include "back/cpu/lower/builtins.h"

#include "spirv/grammar.h"

namespace lanewise::cpu::lowering {
namespace {

template <typename Along>
Values each_axis(const Along& along) {
  return {along(0), along(1), along(2)};
}

Values ids(Context& context, Op op) {
  return each_axis([&](uint32_t axis) { return context.value(context.build.make(op, Type::i32, {}, axis)); });
}

Value only_lane(Value lane) { return 1 << lane.resize(Type::i64); }

}  // namespace

Value local_index(Context& context) { return context.value(context.build.make(Op::local_index, Type::i32)); }
Value subgroup_lane(Context& context) { return local_index(context) % context.subgroup_size; }

Value all_lanes(Context& context) { return context.constant(Type::i64, ~uint64_t{0} >> (64 - context.subgroup_size)); }
Value lanes_below(Value lane) { return only_lane(lane) - 1; }
Value lanes_up_to(Value lane) { return only_lane(lane) * 2 - 1; }

Values words_of_lanes(Value lanes) {
  const Value low = lanes.resize(Type::i32);
  return {low, (lanes >> 32).resize(Type::i32), low.bits(0), low.bits(0)};
}

Values builtin_value(Context& context, spv::BuiltIn builtin) {
  using spv::BuiltIn;
  const uint32_t size = context.subgroup_size;
  switch (builtin) {
    case BuiltIn::GlobalInvocationId: return ids(context, Op::global_id);
    case BuiltIn::LocalInvocationId: return ids(context, Op::local_id);
    case BuiltIn::WorkgroupId: return ids(context, Op::group_id);
    case BuiltIn::LocalInvocationIndex: return {local_index(context)};
    case BuiltIn::NumWorkgroups:
      return each_axis([&](uint32_t axis) { return context.parameter(context.u32(group_count_offset + axis * 4)); });
    case BuiltIn::WorkgroupSize:
      return each_axis([&](uint32_t axis) { return context.u32(context.entry.workgroup_size[axis]); });
    case BuiltIn::DeviceIndex: return {context.u32(0)};
    case BuiltIn::SubgroupSize: return {context.u32(size)};
    case BuiltIn::NumSubgroups: return {context.u32((context.kernel.tile_invocations() + size - 1) / size)};
    case BuiltIn::SubgroupId: return {local_index(context) / size};
    case BuiltIn::SubgroupLocalInvocationId: return {subgroup_lane(context)};
    case BuiltIn::SubgroupEqMask: return words_of_lanes(only_lane(subgroup_lane(context)));
    case BuiltIn::SubgroupLtMask: return words_of_lanes(lanes_below(subgroup_lane(context)));
    case BuiltIn::SubgroupLeMask: return words_of_lanes(lanes_up_to(subgroup_lane(context)));
    case BuiltIn::SubgroupGeMask: return words_of_lanes(lanes_below(subgroup_lane(context)) ^ all_lanes(context));
    case BuiltIn::SubgroupGtMask: return words_of_lanes(lanes_up_to(subgroup_lane(context)) ^ all_lanes(context));
    default:
      context.refuse_feature(
          fmt::format("the built-in {}", spirv::enumerant_text("BuiltIn", static_cast<uint32_t>(builtin))));
      return {};
  }
}

}  // namespace lanewise::cpu::lowering
