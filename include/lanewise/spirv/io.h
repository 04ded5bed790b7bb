// Modules to and from words and assembly text.
#pragma once

#include <cstddef>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// What a module is made for: a version of Vulkan, and the version of SPIR-V to write.
struct TargetEnv {
  uint8_t vulkan_minor = 3;
  uint8_t spirv_minor = 6;
};

// "vulkan1.0" to "vulkan1.3", "vulkan1.1spv1.4", and "spv1.0" to "spv1.6" (with the first Vulkan that takes it).
std::optional<TargetEnv> parse_target_env(std::string_view name);

// Either byte order. `origin` names the input in diagnostics, now and later.
// A module that reads is well formed: its operands fit the grammar, its ids are defined, and its blocks are closed.
// It can be printed and written, but only validate() says whether it means anything.
Result<Module> read_binary(std::span<const std::byte> bytes, Location origin = {});
std::vector<uint32_t> write_binary(const Module& module);

// In the syntax of SPIRV-Tools.
Result<Module> read_text(std::shared_ptr<const Source> source, TargetEnv env = {});
std::string write_text(const Module& module);

// Against the rules of Vulkan 1.3 with every optional layout allowed. Devices assume that it has passed.
Result<> validate(const Module& module);

}  // namespace lanewise::spirv
