// The values of a compute shader's built-in inputs.
#pragma once

#include "back/reference/workgroup.h"

namespace lanewise::reference {

bool is_compute_built_in(spv::BuiltIn built_in);

// Gives an input its value in every lane of a subgroup. `groups` is the size of the dispatch.
void fill_built_in(const Program& program, const Variable& input, const std::array<uint32_t, 3>& groups,
                   const std::array<uint32_t, 3>& group_id, Subgroup& subgroup);

}  // namespace lanewise::reference
