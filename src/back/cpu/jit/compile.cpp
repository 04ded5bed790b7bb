#include "back/cpu/jit/compile.h"

#include <mutex>
#include <new>

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils.h>

#include "base/error.h"

namespace lanewise::cpu {
namespace {

void call_new_handler(void*, const char*, bool) {
  if (const std::new_handler handler = std::get_new_handler()) handler();
  throw std::bad_alloc();
}

// Both at once, because LLVM's list of them may not change while another thread reads it.
void register_back_ends() {
  // Where malloc fails, LLVM aborts. This lets the program end as it does when `new` fails.
  if (std::get_new_handler() != nullptr) llvm::install_bad_alloc_error_handler(call_new_handler);
  LLVMInitializeX86TargetInfo();
  LLVMInitializeAArch64TargetInfo();
}

void start_x86() {
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  // It moves scalar work into mask registers, which no kernel gains from, and takes quadratic time.
  if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup("disable-x86-domain-reassignment")) {
    option->addOccurrence(0, option->ArgStr, "true");
  }
}

void start_aarch64() {
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
}

#if LLVM_VERSION_MAJOR >= 21
llvm::Triple as_argument(const llvm::Triple& triple) { return triple; }
#else
std::string as_argument(const llvm::Triple& triple) { return triple.str(); }
#endif

std::unique_ptr<llvm::TargetMachine> create_target_machine(const Target& target) {
  const bool is_x86 = target.architecture == Architecture::x86_64;
  static std::once_flag registered;
  static std::array<std::once_flag, 2> started;
  std::call_once(registered, register_back_ends);
  std::call_once(started[is_x86], is_x86 ? start_x86 : start_aarch64);

  llvm::Triple triple(is_x86 ? "x86_64-unknown-linux-gnu" : "aarch64-unknown-linux-gnu");
  std::string cause;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget("", triple, cause);
  LW_ASSERT(back_end != nullptr);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(back_end->createTargetMachine(
      as_argument(triple), target.cpu, target.features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

// The lane IR has done the folding. What is left is to clear away the plainness of the code generator.
void add_cleanup(llvm::legacy::PassManager& passes) {
  passes.add(llvm::createPromoteMemoryToRegisterPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.add(llvm::createLICMPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createDeadCodeEliminationPass());
}

}  // namespace

Compiled compile(const std::vector<NamedKernel>& kernels, const Target& target, Output output) {
  const std::unique_ptr<llvm::TargetMachine> machine = create_target_machine(target);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  llvm::Module module("kernel", context);
  module.setTargetTriple(as_argument(machine->getTargetTriple()));
  module.setDataLayout(machine->createDataLayout());

  Compiled compiled;
  for (const auto& [kernel, symbol, part] : kernels) {
    compiled.scratch_bytes =
        std::max(compiled.scratch_bytes, codegen::generate(*kernel, target.machine, module, symbol, part));
  }
#ifndef NDEBUG
  LW_ASSERT(!llvm::verifyModule(module, &llvm::errs()));
#endif

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
  add_cleanup(passes);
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

void clean_up(llvm::Module& module) {
  llvm::legacy::PassManager passes;
  add_cleanup(passes);
  passes.run(module);
}

codegen::Remarks remarks_on(const lane::Kernel& kernel, const Target& target) {
  llvm::LLVMContext context;
  llvm::Module module("kernel", context);
  codegen::Remarks remarks;
  codegen::generate(kernel, target.machine, module, kernel_symbol, codegen::Part::whole, &remarks);
  return remarks;
}

}  // namespace lanewise::cpu
