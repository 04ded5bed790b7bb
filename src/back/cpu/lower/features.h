// What a module may declare and still run on the fast device.
#pragma once

#include <span>

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// By their names in the SPIR-V specification.
std::span<const std::string_view> supported_capabilities();
std::span<const std::string_view> supported_extensions();

// Refuses the first capability, extension or execution mode that is not supported, and a workgroup past the limit.
void check_features(Context& context);

}  // namespace lanewise::cpu::lowering
