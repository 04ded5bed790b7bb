// Names that make printed ids readable, in the manner of SPIRV-Tools.
#pragma once

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// From debug names, built-ins, types and the values of constants. The names are distinct, and none is a number.
std::unordered_map<Id, std::string> friendly_names(const Module& module);

}  // namespace lanewise::spirv
