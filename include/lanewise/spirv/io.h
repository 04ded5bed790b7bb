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

// "vulkan1.0" to "vulkan1.4", "vulkan1.1spv1.4", and "spv1.0" to "spv1.6" (with the first Vulkan that takes it).
std::optional<TargetEnv> parse_target_env(std::string_view name);

// Either byte order. `origin` names the input in diagnostics, now and later.
// A module that reads is well formed: its operands fit the grammar, its ids are defined, and its blocks are closed.
// It can be printed and written, but only validate() says whether it means anything.
Result<Module> read_binary(std::span<const std::byte> bytes, Location origin = {});
std::vector<uint32_t> write_binary(const Module& module);

// Where a shader lies in a larger file, such as a job. Lines count from 1, and a count of 0 means to the end.
struct LineRange {
  uint32_t first = 1;
  uint32_t count = 0;
};

// Text is in the syntax of SPIRV-Tools. An id written as a number keeps it, and named ids take the numbers left free.
// With no `env`, the version is that of a disassembler's "; Version:" comment, or else the newest.
Result<Module> read_text(std::shared_ptr<const Source> source, std::optional<TargetEnv> env = {}, LineRange lines = {});

enum class IdStyle : uint8_t {
  friendly,  // %main, %v4float, %uint_1: from names, types and values
  numeric,   // reads back as the same words
};
std::string write_text(const Module& module, IdStyle style = IdStyle::friendly);

// Against the rules of Vulkan 1.3 with every optional layout allowed. Devices assume that it has passed.
Result<> validate(const Module& module);

}  // namespace lanewise::spirv
