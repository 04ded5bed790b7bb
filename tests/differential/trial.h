// Runs generated shaders on the reference device and on the fast one, and reports where they differ.
#pragma once

#include <functional>

#include "back/cpu/cpu_device.h"

namespace lanewise::differential {

// Stands between the compiler and the fast device, for a test that plants a fault.
using Tampering = std::function<void(spirv::Module&)>;

struct Findings {
  uint32_t runs = 0;  // on the fast device, each compiled anew
  // For each mismatch, a shrunk job that expects the reference device's results. Its first comment says how to run it.
  std::vector<std::string> jobs;
};

// One shader, at a few of the vector widths, subgroup sizes and instruction sets that this CPU can run,
// or at the one `target` given. "aarch64" runs as an object file, under an emulator if need be.
Result<Findings> try_seed(uint64_t seed, const Tampering& tamper = {}, const std::string& target = {});

// Whether the shader gives the same results on the reference device when glslangValidator has compiled it.
Result<bool> agrees_with_glslang(uint64_t seed);

}  // namespace lanewise::differential
