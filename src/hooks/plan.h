// From a module to a kernel in the lane IR whose opaque calls are the sites of hooks.
#pragma once

#include "back/cpu/arguments.h"
#include "back/cpu/lane/ir.h"
#include "back/cpu/machine.h"
#include "hooks/opcodes.h"

namespace lanewise::codegen {

struct Settings {
  uint32_t width = 1;
  cpu::Machine machine;
  Names replaced;
  bool fetches_constants = false;
};

// What a launch needs to know of a translation.
struct Interface {
  spirv::Module module;
  spirv::EntryPoint entry;  // of a compute shader, whatever the stage
  spv::ExecutionModel stage = spv::ExecutionModel::GLCompute;
  std::vector<bool> needs_resource;  // as in the entry point; false where hooks do all that is done with it
  bool needs_push_constants = false;
  uint64_t scratch_bytes = 0;
};

struct Plan {
  // The module has one entry point, is specialised, and has `sites` in it already. A vertex or fragment shader becomes
  // a kernel whose workgroup is one batch.
  static Result<Plan> of(spirv::Module module, Sites sites, const Settings& settings);

  Interface interface;
  Sites sites;
  cpu::lane::Kernel kernel;
  bool has_helpers = false;
};

}  // namespace lanewise::codegen
