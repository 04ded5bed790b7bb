// Calls that only an embedder's hooks can emit. They exist between Lanewise's own steps, and in no file.
//
// Each is an OpExtInst whose number means something to whoever made it. Its first operand is a boolean that says which
// lanes it is for.
#pragma once

#include <string_view>

namespace lanewise::spirv {

constexpr std::string_view opaque_calls = "Lanewise.Call";
// Those that a helper lane must not make.
constexpr std::string_view opaque_effects = "Lanewise.Effect";

constexpr bool is_opaque_set(std::string_view set) { return set == opaque_calls || set == opaque_effects; }

// A descriptor is passed as its set, its binding and its index in an array, and a sampled image as two descriptors.
// A pointer into a buffer is a descriptor and a byte offset.
constexpr uint32_t descriptor_words = 3;
constexpr uint32_t push_constant_set = UINT32_MAX;

}  // namespace lanewise::spirv
