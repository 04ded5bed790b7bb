// Specialisation as GPU drivers do it.
#pragma once

#include <lanewise/passes.h>

namespace lanewise::passes {

// No specification allows an array of length zero, but real programs specialise some that they do not use to it.
enum class EmptyArrays : uint8_t { refused, given_one_element };

Result<Changed> specialize(spirv::Module& module, const std::map<uint32_t, uint64_t>& values, spirv::Id entry,
                           EmptyArrays empty_arrays);

}  // namespace lanewise::passes
