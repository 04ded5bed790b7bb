// A checked shader to a module.
#pragma once

#include "front/glsl/preprocess/preprocessor.h"
#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

struct EmitOptions {
  const Language& language;
  Pragmas pragmas;
  bool has_debug_info = false;
  // The entry is then a compute shader of one invocation, whatever the stage of the rest.
  bool is_expression = false;
};

// What SPIR-V has no room for is reported, and then it throws GiveUp.
spirv::Module emit(const Unit& unit, const EmitOptions& options, const Places& places, Report& report);

}  // namespace lanewise::glsl
