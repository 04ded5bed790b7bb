// From the optimised lane IR to machine code, or to text on the way there.
#pragma once

#include "back/cpu/codegen/codegen.h"
#include "back/cpu/jit/target.h"

namespace lanewise::cpu {

constexpr std::string_view kernel_symbol = "lanewise_kernel";

enum class Output : uint8_t { llvm_ir, assembly, object };

struct Compiled {
  std::string bytes;
  uint64_t scratch_bytes = 0;  // for each thread, whichever kernel it runs
};

struct NamedKernel {
  const lane::Kernel* kernel = nullptr;
  std::string_view symbol;
  codegen::Part part = codegen::Part::whole;
};

// Any number of threads may compile at once.
Compiled compile(const std::vector<NamedKernel>& kernels, const Target& target, Output output);

// The passes that compile() runs, for a module that someone else compiles.
void clean_up(llvm::Module& module);

codegen::Remarks remarks_on(const lane::Kernel& kernel, const Target& target);

}  // namespace lanewise::cpu
