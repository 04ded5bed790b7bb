#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::passes {

// Whether the module may have an OpConstantNull of the type. It may not of anything that holds an image, a sampler or a
// device address, or a narrow number that it only stores.
bool has_null(const spirv::Module& module, spirv::Id type);

}  // namespace lanewise::passes
