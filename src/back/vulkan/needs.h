// What a module needs of a Vulkan device.
#pragma once

#include "back/vulkan/adapter.h"

namespace lanewise::vulkan {

// What no capability asks for, such as the state of a draw, and the robustness that makes a stray access as harmless as
// on the other devices.
Names always_wanted();

// Drops other entry points, and rewrites what the device lacks and can do without: AMD's instructions, uniform control
// flow and debug information.
Result<> adapt(spirv::Module& module, spirv::Id entry, const Adapter& adapter);

// The features and extensions to enable. The error lists all that the device lacks.
Result<Names> needs_of(const spirv::Module& module, const spirv::EntryPoint& entry, const Adapter& adapter);

// Of the workgroup and its shared memory. The module must be specialised.
Result<> check_sizes(const spirv::Module& module, const spirv::EntryPoint& entry, const Adapter& adapter);

// The error names `what` and the limit, which has the name that Vulkan gives it.
Result<> check_limit(std::string_view what, uint64_t amount, std::string_view limit, uint64_t most);

}  // namespace lanewise::vulkan
