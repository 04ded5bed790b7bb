// For a dispatch whose first workgroup is not number zero.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

// WorkgroupId and GlobalInvocationId then count from the three words of a new uniform buffer. It is binding 0 of a set
// that the module did not use, whose number is returned. The module must be specialised.
Result<uint32_t> offset_workgroups(spirv::Module& module, std::string_view entry);

}  // namespace lanewise::passes
