// The sizes past which input is refused. docs/limits.md lists them for users.
#pragma once

#include <cstdint>

namespace lanewise::limits {

constexpr uint64_t source_bytes = uint64_t{256} << 20;
constexpr uint64_t buffer_bytes = (uint64_t{1} << 32) - 1;

constexpr uint32_t workgroup_invocations = 1024;
constexpr uint64_t shared_bytes = uint64_t{1} << 20;   // per workgroup
constexpr uint64_t private_bytes = uint64_t{1} << 20;  // per invocation

// Operations in a kernel once every call is inlined.
constexpr uint32_t inlined_operations = 2'000'000;
// Selections, loops and calls inside one another.
constexpr uint32_t nesting_depth = 256;

}  // namespace lanewise::limits
