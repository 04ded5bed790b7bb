// Changes to one instruction of a module, of which many leave it valid.
#pragma once

#include <random>

#include <lanewise/spirv/module.h>

namespace lanewise::test {

// The words may not even read.
std::vector<uint32_t> with_changed_instruction(const spirv::Module& module, std::mt19937& random);

}  // namespace lanewise::test
