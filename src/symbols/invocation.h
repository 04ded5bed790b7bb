// An invocation, as its user knows it.
#pragma once

#include "back/reference/program.h"
#include "runtime/draw.h"

namespace lanewise::symbols {

using Coordinates = std::array<uint32_t, 3>;

struct Invocation {
  // `stage` is null in a compute dispatch.
  static Invocation of(const reference::Program& program, const StageLanes* stage, const Coordinates& group,
                       uint32_t local_index);

  // "invocation (5, 0, 0)", "pixel (3, 4)" or "vertex 2".
  std::string name() const;
  // With its workgroup and subgroup, if it has any.
  std::string description() const;

  spv::ExecutionModel stage = spv::ExecutionModel::GLCompute;
  Coordinates id = {};  // global; or a pixel; or a vertex and an instance
  Coordinates group = {};
  Coordinates local = {};
  uint32_t subgroup = 0;
  uint32_t lane = 0;
  bool is_helper = false;
  bool exists = true;  // the last workgroup of a stage's batch has lanes to spare
};

}  // namespace lanewise::symbols
