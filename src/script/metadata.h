// A script's description, carried in its module's strings so that a saved module runs without its source.
#pragma once

#include "spirv/script_abi.h"

namespace lanewise::script {

void attach(spirv::Module& module, const Description& description);
bool is_script(const spirv::Module& module);
// Whatever it gives lies within the sizes that it states.
Result<Description> description_of(const spirv::Module& module);

}  // namespace lanewise::script
