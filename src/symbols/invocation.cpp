#include "symbols/invocation.h"

#include <fmt/format.h>

namespace lanewise::symbols {

Invocation Invocation::of(const reference::Program& program, const StageLanes* stage, const Coordinates& group,
                          uint32_t local_index) {
  Invocation made = {.id = program.global_id(group, local_index),
                     .group = group,
                     .local = program.local_id(local_index),
                     .subgroup = local_index / program.subgroup_size,
                     .lane = local_index % program.subgroup_size};
  if (stage == nullptr) return made;
  made.stage = stage->written.entry.stage;
  made.exists = made.id[0] < stage->lanes.size();
  if (!made.exists) return made;
  const StageLanes::Lane& lane = stage->lanes[made.id[0]];
  made.id = {lane.id[0], lane.id[1], 0};
  made.is_helper = lane.is_helper;
  return made;
}

std::string Invocation::name() const {
  if (stage == spv::ExecutionModel::Fragment)
    return fmt::format("{}pixel ({}, {})", is_helper ? "helper " : "", id[0], id[1]);
  if (stage != spv::ExecutionModel::Vertex) return fmt::format("invocation ({})", fmt::join(id, ", "));
  return id[1] == 0 ? fmt::format("vertex {}", id[0]) : fmt::format("vertex {} of instance {}", id[0], id[1]);
}

std::string Invocation::description() const {
  if (stage != spv::ExecutionModel::GLCompute) return name();
  return fmt::format("{}, local ({}) in workgroup ({}), lane {} of subgroup {}", name(), fmt::join(local, ", "),
                     fmt::join(group, ", "), lane, subgroup);
}

}  // namespace lanewise::symbols
