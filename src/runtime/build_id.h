#pragma once

#include <string_view>

namespace lanewise {

// The linker's hash of the program or library that holds this code, and LLVM with it. Empty if it was linked without.
std::string_view build_id();

}  // namespace lanewise
