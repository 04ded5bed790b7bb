// What a module may declare and still run on the two CPU devices.
#pragma once

#include <span>

#include <lanewise/spirv/reflect.h>

namespace lanewise {

// By their names in the SPIR-V specification.
std::span<const std::string_view> supported_capabilities();
std::span<const std::string_view> supported_extensions();

// Refuses the first capability, extension or execution mode that is not supported, and a workgroup past the limit.
// The module must be specialised.
Result<> check_features(const spirv::Module& module, const spirv::EntryPoint& entry, std::string_view device);

Result<> check_subgroup_size(uint32_t size);

}  // namespace lanewise
