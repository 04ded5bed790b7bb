// A batch is a rectangle of the tile, so that each slice lies in one row and its ids have shapes.
#include <algorithm>
#include <bit>

#include "back/cpu/abi.h"
#include "back/cpu/lane/rewriter.h"
#include "back/cpu/lane/value.h"
#include "back/cpu/opt/passes.h"
#include "back/cpu/opt/structure.h"
#include "base/multiples.h"

namespace lanewise::cpu::lane {
namespace {

struct Layout {
  Placement placement;
  uint32_t columns = 1;  // of the tile
  uint32_t rows = 1;
  uint32_t batch_columns = 1;
  bool is_linear = false;  // the tile is taken as one row, in the order of the local index
};

// Whether workgroups can share a batch: nothing in them is per workgroup, and none can wait for another.
bool can_join(const Kernel& kernel) {
  if (!kernel.may_join_groups) return false;
  const auto is_per_workgroup = [&](const Node* node) {
    return node->op == Op::barrier || (node->is_access() && kernel.space_of(*node) == Space::shared);
  };
  return kernel.subgroup_size == 0 && !any_node(kernel.body, is_per_workgroup) && !may_wait_for_others(kernel);
}

bool is_straight_between_barriers(const Kernel& kernel) {
  const Structure structure(kernel);
  const auto is_plain_loop = [&](const Node* node) { return node->op == Op::loop && !structure[node].has_barrier; };
  return structure.has_barrier() && !any_node(kernel.body, is_plain_loop);
}

Layout choose_layout(const Kernel& kernel, const Machine& machine, uint32_t width, uint32_t joined_groups) {
  const auto [size_x, size_y, size_z] = kernel.workgroup_size;
  Layout layout = {.columns = size_x, .rows = size_y * size_z};
  Placement& placement = layout.placement;
  constexpr uint32_t narrowest_slice = 4;

  if (kernel.subgroup_size != 0) {
    width = kernel.subgroup_size;
    layout.is_linear = size_x % width != 0 && width % size_x != 0;
  } else if (can_join(kernel)) {
    const uint32_t wanted = std::max(std::min(width, machine.lanes()), width / std::bit_floor(layout.rows));
    placement.joined_groups = joined_groups;
    while (size_x * placement.joined_groups % wanted != 0) placement.joined_groups *= 2;
    layout.columns *= placement.joined_groups;
  } else {
    layout.is_linear = size_x < narrowest_slice || (size_x < machine.lanes() && !std::has_single_bit(size_x));
  }
  if (layout.is_linear) layout.columns *= std::exchange(layout.rows, 1);

  if (kernel.subgroup_size != 0) {
    layout.batch_columns = layout.is_linear ? width : std::min(width, size_x);
    placement.slice_width = std::min(width, machine.lanes());
    if (layout.batch_columns >= 2 * narrowest_slice) {
      placement.slice_width = std::min(placement.slice_width, layout.batch_columns);
    }
  } else {
    placement.slice_width = std::min({width, machine.lanes(), std::bit_ceil(layout.columns)});
    const uint32_t slices = std::max(1U, width / machine.lanes());
    const uint32_t most_down = 1U << std::countr_zero(layout.rows);
    const uint32_t most_across = 1U << std::countr_zero(divide_up(layout.columns, placement.slice_width));
    // In a loop, rows tend to share what they load. Between barriers, the slices of a row share their scalar work.
    const bool rows_first = !is_straight_between_barriers(kernel);
    const uint32_t down = std::min(most_down, rows_first ? slices : slices / std::min(slices, most_across));
    const uint32_t across = std::min(most_across, slices / down);
    layout.batch_columns = placement.slice_width * across;
    width = layout.batch_columns * down;
  }
  placement.width = width;
  placement.batch_count =
      divide_up(layout.columns, layout.batch_columns) * divide_up(layout.rows, width / layout.batch_columns);

  // A picture streams best by whole rows. A kernel with a loop gains more from what the rows of a tile share.
  const bool has_loop = has_operation(kernel, Op::loop);
  const uint32_t batches_across = divide_up(layout.columns, layout.batch_columns);
  if (!has_loop && batches_across < placement.batch_count && can_join(kernel)) placement.swept_batches = batches_across;
  return layout;
}

class Placer : public Rewriter {
 public:
  Placer(const Kernel& old, const Layout& layout) : Rewriter(old), layout_(layout) {
    new_.placement = layout.placement;
  }

 private:
  Value number(uint32_t value) { return {build_, build_.u32(value)}; }
  Value query(Op op, uint32_t immediate) { return {build_, build_.make(op, Type::i32, {}, immediate)}; }

  void rewrite_kernel() override {
    const Placement& placement = layout_.placement;
    const Value lane = query(Op::lane, placement.width);
    const Value batch = query(Op::batch, placement.batch_count);
    const uint32_t batches_across = divide_up(layout_.columns, layout_.batch_columns);
    const Value column = batch % batches_across * layout_.batch_columns + lane % layout_.batch_columns;
    const Value row = batch / batches_across * (placement.width / layout_.batch_columns) + lane / layout_.batch_columns;
    Value exists = (column < layout_.columns) & (row < layout_.rows);

    const auto [size_x, size_y, size_z] = old_.workgroup_size;
    const bool is_folded = layout_.is_linear && size_y * size_z > 1;
    const Value x = is_folded ? column % size_x : column;
    const Value yz = is_folded ? column / size_x : row;
    local_ = {placement.joined_groups > 1 ? x % size_x : x, size_z > 1 ? yz % size_y : yz,
              size_z > 1 ? yz / size_y : number(0)};
    for (uint32_t axis = 0; axis < 3; ++axis) {
      group_[axis] = query(Op::tile, axis);
      global_[axis] = group_[axis] * old_.workgroup_size[axis] + local_[axis];
    }
    index_ = layout_.is_linear ? column : row * size_x + local_[0];

    if (placement.joined_groups > 1) {
      const Value first_group = group_[0] * placement.joined_groups;
      const Address count = {RegionId::uniforms, build_.u32(group_count_offset), nullptr, build_.u32(parameter_slot)};
      const Value groups_left = first_group.with(build_.load(Type::i32, count)) - first_group;
      exists = exists & (x < min(groups_left, placement.joined_groups) * size_x);
      group_[0] = first_group + x / size_x;
      global_[0] = first_group * size_x + x;
    }
    build_.when(exists.node(), [&] { rewrite_body(old_.body); });
  }

  void rewrite(const Node& node) override {
    switch (node.op) {
      case Op::global_id: return bind(&node, global_[node.immediate].node());
      case Op::local_id: return bind(&node, local_[node.immediate].node());
      case Op::group_id: return bind(&node, group_[node.immediate].node());
      case Op::local_index: return bind(&node, index_.node());
      case Op::barrier:
        // The lanes of one batch are in step already.
        build_.make(layout_.placement.batch_count == 1 ? Op::fence : Op::barrier, Type::none);
        return;
      default: return Rewriter::rewrite(node);
    }
  }

  Layout layout_;
  std::array<Value, 3> local_;
  std::array<Value, 3> group_;
  std::array<Value, 3> global_;
  Value index_;
};

}  // namespace

bool may_wait_for_others(const Kernel& kernel) {
  const NodeMap<uint32_t> uses = count_uses(kernel);
  const auto polls = [&](const Node* node) {
    return node->is_access() && kernel.space_of(*node) == Space::buffer && uses[node] > 0 &&
           (node->is_volatile || node->op == Op::atomic);
  };
  return any_node(kernel.body,
                  [&](const Node* node) { return node->op == Op::loop && any_node(node->bodies[0], polls); });
}

Kernel place(const Kernel& kernel, const Machine& machine, uint32_t width, uint32_t joined_groups) {
  return Placer(kernel, choose_layout(kernel, machine, width, joined_groups)).run();
}

}  // namespace lanewise::cpu::lane
