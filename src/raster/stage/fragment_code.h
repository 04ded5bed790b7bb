// What only a fragment shader can do, in terms of subgroup operations and private variables.
#pragma once

#include <map>

#include <lanewise/spirv/builder.h>

namespace lanewise::raster {

// Booleans, and the four twins of each input that is interpolated at an offset. Each is made if the code needs it.
struct FragmentState {
  spirv::Id is_helper = spirv::Id::none;
  spirv::Id is_discarded = spirv::Id::none;
  std::map<spirv::Id, std::array<spirv::Id, 4>> twins;
};

bool is_side_effect(const spirv::Module& module, const spirv::Instruction& instruction);

// The module's inputs must be private by now. `helper_variable` is the built-in, if the shader has it.
Result<FragmentState> lower_fragment_code(spirv::Module& module, spirv::Id entry, spirv::Id helper_variable);

}  // namespace lanewise::raster
