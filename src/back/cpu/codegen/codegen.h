// From the optimised lane IR to LLVM's.
#pragma once

#include <string_view>

#include "back/cpu/codegen/emission.h"
#include "back/cpu/codegen/remarks.h"
#include "back/cpu/machine.h"

namespace llvm {
class Function;
class Module;
class Type;
}  // namespace llvm

namespace lanewise::cpu::codegen {

// A kernel of two versions can be made in two modules, which are then linked.
enum class Part : uint8_t { whole, interior, all_but_interior };

// Adds the kernel to the module as a KernelFunction that calls nothing outside it. Returns how many bytes of scratch it
// needs. Remarks are made only on a kernel of one version.
uint64_t generate(const lane::Kernel& kernel, const Machine& machine, llvm::Module& module, std::string_view name,
                  Part part = Part::whole, Remarks* remarks = nullptr);

// The same in two steps, for one version.
llvm::Function* declare(llvm::Module& module, std::string_view name,
                        const std::vector<llvm::Type*>& more_parameters = {});
uint64_t define(const lane::Kernel& kernel, const Machine& machine, llvm::Function& function,
                const Emission& table = Emission::stock(), Remarks* remarks = nullptr);

}  // namespace lanewise::cpu::codegen
