// Kernels and reductions as dispatches.
#include <algorithm>

#include "base/error.h"
#include "base/multiples.h"
#include "runtime/memory.h"
#include "script/instance.h"

namespace lanewise::script {
namespace {

using Dimensions = std::array<uint32_t, 3>;

// What every Vulkan device allows along one axis.
constexpr uint32_t most_groups = 65'535;
// Enough workgroups to fill a device, and few enough accumulators to combine quickly.
constexpr uint32_t least_cells_per_group = 16'384;
constexpr uint32_t most_reducing_groups = 256;
constexpr uint32_t most_accumulator_bytes = 1 << 20;

Dimensions lengths_of(const Dimensions& dimensions) {
  return {dimensions[0], std::max(dimensions[1], 1U), std::max(dimensions[2], 1U)};
}
std::string text_of(const Dimensions& dimensions) {
  const auto [x, y, z] = dimensions;
  return z > 0 ? fmt::format("{}x{}x{}", x, y, z) : y > 0 ? fmt::format("{}x{}", x, y) : std::to_string(x);
}

Result<Dimensions> check_allocations(const Routine& routine, const Launch& request) {
  if (request.inputs.size() != routine.inputs.size() || request.output.has_value() == routine.result.empty()) {
    return error({}, "'{}' takes {} input{} and {} output, and is given {} and {}", routine.name, routine.inputs.size(),
                 routine.inputs.size() == 1 ? "" : "s", routine.result.empty() ? "no" : "an", request.inputs.size(),
                 request.output ? "one" : "none");
  }
  const Dimensions dimensions = !request.inputs.empty() ? request.inputs[0].record.dimensions
                                : request.output        ? request.output->record.dimensions
                                                        : request.size;
  if (dimensions[0] == 0) return error({}, "'{}' has no input or output, so it needs a size", routine.name);
  const auto check = [&](const Part& cell, const Block& given, bool is_mapped) -> Result<> {
    if (cell.size != 0 && given.record.cell_bytes != cell.size) {
      return error({}, "'{}' of '{}' is a {} of {} bytes, but its allocation's cells have {}", cell.name, routine.name,
                   cell.type, cell.size, given.record.cell_bytes);
    }
    if (!is_mapped || lengths_of(given.record.dimensions) == lengths_of(dimensions)) return {};
    return error({}, "'{}' runs over {} cells, but '{}' has {}", routine.name, text_of(dimensions), cell.name,
                 text_of(given.record.dimensions));
  };
  for (size_t index = 0; index < request.inputs.size(); ++index)
    LW_TRY(check(routine.inputs[index], request.inputs[index], true));
  if (request.output) LW_TRY(check(routine.result[0], *request.output, routine.kind == Routine::Kind::kernel));
  return dimensions;
}

}  // namespace

// What is not bound gets a word that nothing else uses.
void Instance::bind_handles(Bindings& bindings, std::vector<Record>& all) {
  const Buffer nowhere = heap_.whole().subspan(heap::reply, 4);
  const Buffer global_bytes = heap_.globals().bytes;
  bindings.bind(0, globals, {global_bytes.empty() ? nowhere : global_bytes});
  bindings.bind(0, user_data, {nowhere});
  std::ranges::fill(nowhere, std::byte());
  all.resize(description_.handles.size() + 1);
  for (uint32_t index = 0; index < description_.handles.size(); ++index) {
    const uint32_t offset = heap_.handle(index);
    const std::optional<Block> block = heap_.holding(offset);
    if (block) all[index] = block->record;
    if (description_.handles[index].is_pointer) all[index].cell_bytes = block ? offset - block->offset : heap::null;
    bindings.bind(0, first_handle + index, {block ? block->bytes : nowhere});
  }
  bindings.bind(0, records, {std::as_writable_bytes(std::span(all))});
}

Result<> Instance::launch(const Routine& kernel, const Launch& request, const Dispatch& how) {
  LaunchBlock block = {.dimensions = LW_TRY(check_allocations(kernel, request))};
  LW_TRY(check_bound(kernel));
  Bindings bindings;
  std::vector<Record> all_records;
  bind_handles(bindings, all_records);
  bindings.push_constants = std::as_writable_bytes(std::span(&block, 1));
  Memory data = LW_TRY(Memory::copy_of(request.user_data));
  if (data.size() > 0) bindings.bind(0, user_data, {data.bytes()});
  if (data.size() == 0) block.user_data = heap::null;
  for (uint32_t index = 0; index < request.inputs.size(); ++index)
    bindings.bind(0, first_input + index, {request.inputs[index].bytes});
  if (!request.inputs.empty()) block.input_cell_bytes = request.inputs[0].record.cell_bytes;
  if (request.output) {
    bindings.bind(0, output, {request.output->bytes});
    block.output_cell_bytes = request.output->record.cell_bytes;
  }
  if (kernel.kind == Routine::Kind::kernel) return map(kernel, request, bindings, block, how);
  if (request.start != Dimensions() || request.end != Dimensions())
    return unsupported({}, "a reduction runs over all of its inputs");
  return reduce(kernel, bindings, block, how);
}

Result<> Instance::map(const Routine& routine, const Launch& request, Bindings& bindings, LaunchBlock& block,
                       Dispatch how) {
  Dimensions end = lengths_of(block.dimensions);
  for (size_t axis = 0; axis < 3; ++axis) {
    if (request.end[axis] != 0) end[axis] = std::min(end[axis], request.end[axis]);
    if (request.start[axis] >= end[axis]) {
      return error({}, "the launch of '{}' covers nothing: {} runs from {} to {}", routine.name, "xyz"[axis],
                   request.start[axis], end[axis]);
    }
  }
  Kernel& code = *LW_TRY(kernel(device_, routine.name));
  block.end_x = end[0];
  for (uint64_t z = request.start[2]; z < end[2]; z += most_groups) {
    for (uint64_t y = request.start[1]; y < end[1]; y += most_groups) {
      for (uint64_t x = request.start[0] - request.start[0] % group_width; x < end[0];
           x += uint64_t{most_groups} * group_width) {
        block.start = {std::max<uint32_t>(x, request.start[0]), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
        how.groups = {divide_up<uint32_t>(end[0] - x, group_width), end[1] - block.start[1], end[2] - block.start[2]};
        for (uint32_t& count : how.groups) count = std::min(count, most_groups);
        LW_TRY(code.dispatch(bindings, how));
      }
    }
  }
  return {};
}

Result<> Instance::reduce(const Routine& routine, Bindings& bindings, LaunchBlock& block, Dispatch how) {
  const Descriptor result = bindings.at(0, output)[0];
  const auto [x, y, z] = lengths_of(block.dimensions);
  block.cells = x * y * z;
  Memory folded;
  const auto fold = [&](const std::string& entry, uint32_t groups) -> Result<> {
    Memory accumulators = LW_TRY(Memory::allocate(uint64_t{groups} * group_width * routine.accumulator_bytes));
    bindings.bind(0, output, {accumulators.bytes()});
    block.cells_per_group = round_up(divide_up(block.cells, groups), group_width);
    how.groups = {groups, 1, 1};
    LW_TRY(LW_TRY(kernel(device_, entry))->dispatch(bindings, how));
    folded = std::move(accumulators);
    bindings.bind(0, first_input, {folded.bytes()});
    block.cells = groups * group_width;
    return {};
  };
  const uint32_t affordable =
      std::clamp(most_accumulator_bytes / group_width / routine.accumulator_bytes, 1U, most_reducing_groups);
  LW_TRY(fold(routine.name, std::min(divide_up(block.cells, least_cells_per_group), affordable)));
  if (block.cells > group_width) LW_TRY(fold(routine.name + std::string(combine_suffix), 1));

  bindings.bind(0, output, result);
  block.cells_per_group = block.cells;
  return LW_TRY(kernel(device_, routine.name + std::string(finish_suffix)))->dispatch(bindings, how);
}

}  // namespace lanewise::script
