#include "back/cpu/jit/compile.h"

#include <mutex>

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils.h>

#include "back/cpu/codegen/codegen.h"
#include "base/error.h"

namespace lanewise::cpu {
namespace {

std::unique_ptr<llvm::TargetMachine> create_target_machine(const Target& target) {
  std::string cause;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget(target.triple, cause);
  LW_ASSERT(back_end != nullptr);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(back_end->createTargetMachine(
      target.triple, target.cpu, target.features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

// The lane IR has done the folding. What is left is to clear away the plainness of the code generator.
void add_cleanup(llvm::legacy::PassManager& passes, const llvm::TargetMachine& machine) {
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(llvm::createPromoteMemoryToRegisterPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.add(llvm::createLICMPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createDeadCodeEliminationPass());
}

}  // namespace

void start_llvm() {
  static std::once_flag started;
  std::call_once(started, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
}

Compiled compile(const lane::Kernel& kernel, const Target& target, Output output) {
  start_llvm();
  const std::unique_ptr<llvm::TargetMachine> machine = create_target_machine(target);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("kernel", context);
  module.setTargetTriple(target.triple);
  module.setDataLayout(machine->createDataLayout());

  Compiled compiled = {.scratch_bytes = codegen::generate(kernel, target.machine, module, kernel_symbol)};
#ifndef NDEBUG
  LW_ASSERT(!llvm::verifyModule(module, &llvm::errs()));
#endif

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  add_cleanup(passes, *machine);
  if (output != Output::llvm_ir) {
    const auto kind =
        output == Output::object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile;
    LW_ASSERT(!machine->addPassesToEmitFile(passes, stream, nullptr, kind));
  }
  passes.run(module);
  if (output == Output::llvm_ir) module.print(stream, nullptr);
  compiled.bytes = bytes.str();
  return compiled;
}

}  // namespace lanewise::cpu
