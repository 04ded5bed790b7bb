#include "back/reference/built_ins.h"

#include "back/reference/context.h"
#include "back/reference/numbers.h"

namespace lanewise::reference {
namespace {

struct Invocation {
  const Program& program;
  std::array<uint32_t, 3> groups;
  std::array<uint32_t, 3> group_id;
  uint32_t local_index;
  uint32_t lane;
};

using Components = std::array<Cell, 4>;
using BuiltInRule = Components (*)(const Invocation&);

Components from_axes(const std::array<uint32_t, 3>& axes) { return {axes[0], axes[1], axes[2]}; }

// The first component keeps every bit, for a mask that is declared as one 64-bit number.
Components from_lanes(const Invocation& at, Mask mask) {
  mask &= low_bits(at.program.subgroup_size);
  return {mask, mask >> 32};
}

Components global_invocation_id(const Invocation& at) {
  Components id = from_axes(at.program.local_id(at.local_index));
  for (size_t axis = 0; axis < 3; ++axis) id[axis] += Cell{at.group_id[axis]} * at.program.entry.workgroup_size[axis];
  return id;
}

BuiltInRule rule_for(spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  using At = const Invocation&;
  switch (built_in) {
    case NumWorkgroups: return [](At at) { return from_axes(at.groups); };
    case WorkgroupSize: return [](At at) { return from_axes(at.program.entry.workgroup_size); };
    case WorkgroupId: return [](At at) { return from_axes(at.group_id); };
    case LocalInvocationId: return [](At at) { return from_axes(at.program.local_id(at.local_index)); };
    case GlobalInvocationId: return global_invocation_id;
    case LocalInvocationIndex: return [](At at) { return Components{at.local_index}; };
    case SubgroupSize: return [](At at) { return Components{at.program.subgroup_size}; };
    case NumSubgroups: return [](At at) { return Components{at.program.subgroup_count()}; };
    case SubgroupId: return [](At at) { return Components{at.local_index / at.program.subgroup_size}; };
    case SubgroupLocalInvocationId: return [](At at) { return Components{at.lane}; };
    case SubgroupEqMask: return [](At at) { return from_lanes(at, lane_bit(at.lane)); };
    case SubgroupGeMask: return [](At at) { return from_lanes(at, ~low_bits(at.lane)); };
    case SubgroupGtMask: return [](At at) { return from_lanes(at, ~low_bits(at.lane + 1)); };
    case SubgroupLeMask: return [](At at) { return from_lanes(at, low_bits(at.lane + 1)); };
    case SubgroupLtMask: return [](At at) { return from_lanes(at, low_bits(at.lane)); };
    case DeviceIndex: return [](At) { return Components{}; };
    default: return nullptr;
  }
}

}  // namespace

bool is_compute_built_in(spv::BuiltIn built_in) { return rule_for(built_in) != nullptr; }

void fill_built_in(const Program& program, const Variable& input, const std::array<uint32_t, 3>& groups,
                   const std::array<uint32_t, 3>& group_id, Subgroup& subgroup) {
  const BuiltInRule rule = rule_for(input.built_in.value());
  const size_t row_length = program.lanes();
  const Cell width_mask = low_bits(input.contents.bits);
  Cell* first = subgroup.cells.data() + input.contents.row * row_length;
  Invocation at = {program, groups, group_id, 0, 0};
  for (const uint32_t lane : Lanes(subgroup.present)) {
    at.local_index = subgroup.first_invocation + lane;
    at.lane = lane;
    const Components components = rule(at);
    for (uint32_t index = 0; index < input.contents.count; ++index) {
      first[index * row_length + lane] = components[index] & width_mask;
    }
  }
}

}  // namespace lanewise::reference
