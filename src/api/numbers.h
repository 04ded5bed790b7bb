// From the caller's numbers to the shader's.
#pragma once

#include <lanewise/run.h>

namespace lanewise {

// The number as a scalar of that type, zero-extended. A float is rounded once. `name` is for the error.
Result<uint64_t> bits_of_number(const AnyNumber& number, spirv::ScalarType type, std::string_view name);

}  // namespace lanewise
