// From the optimised lane IR to LLVM's.
#pragma once

#include <string_view>

#include "back/cpu/codegen/remarks.h"
#include "back/cpu/machine.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace lanewise::cpu::codegen {

// A kernel of two versions can be made in two modules, which are then linked.
enum class Part : uint8_t { whole, interior, all_but_interior };

// Adds the kernel to the module as a KernelFunction that calls nothing outside it. Returns how many bytes of scratch it
// needs. Remarks are made only on a kernel of one version.
uint64_t generate(const lane::Kernel& kernel, const Machine& machine, llvm::Module& module, std::string_view name,
                  Part part = Part::whole, Remarks* remarks = nullptr);

}  // namespace lanewise::cpu::codegen
