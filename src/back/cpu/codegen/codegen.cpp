// The function around a kernel: its signature, and the loop over tiles.
#include "back/cpu/codegen/codegen.h"

#include <llvm/IR/Module.h>

#include "back/cpu/abi.h"
#include "back/cpu/codegen/body.h"

namespace lanewise::cpu::codegen {
namespace {

llvm::Function* declare_kernel(llvm::Module& module, std::string_view name) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* pointer = llvm::PointerType::get(context, 0);
  llvm::Type* index = llvm::Type::getInt64Ty(context);
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), {pointer, pointer, index, index}, false);
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addParamAttr(0, llvm::Attribute::NoAlias);
  function->addParamAttr(1, llvm::Attribute::NoAlias);
  function->addParamAttr(1, llvm::Attribute::getWithAlignment(context, llvm::Align(scratch_alignment)));
  function->addFnAttr("probe-stack", "inline-asm");
  return function;
}

// Divides once, and then counts with carries.
void for_each_tile(Frame& frame, llvm::Value* first, llvm::Value* end, llvm::function_ref<void()> body) {
  llvm::IRBuilder<>& ir = frame.ir;
  std::array<llvm::Value*, 3> counts = {};
  std::array<llvm::Value*, 3> positions = {};
  llvm::Value* left = frame.variable(ir.getInt64Ty());
  llvm::BasicBlock* start = frame.new_block();
  llvm::BasicBlock* head = frame.new_block();
  llvm::BasicBlock* done = frame.new_block();
  ir.CreateCondBr(ir.CreateICmpULT(first, end), start, done);

  ir.SetInsertPoint(start);
  ir.CreateStore(ir.CreateSub(end, first), left);
  for (size_t axis = 0; axis < 3; ++axis) {
    counts[axis] = frame.argument(ir.getInt32Ty(), offsetof(Arguments, tiles) + axis * sizeof(uint32_t));
    positions[axis] = frame.variable(ir.getInt32Ty());
    llvm::Value* count = ir.CreateZExt(counts[axis], ir.getInt64Ty());
    ir.CreateStore(ir.CreateTrunc(axis < 2 ? ir.CreateURem(first, count) : first, ir.getInt32Ty()), positions[axis]);
    first = ir.CreateUDiv(first, count);
  }
  ir.CreateBr(head);

  ir.SetInsertPoint(head);
  for (size_t axis = 0; axis < 3; ++axis) frame.tile[axis] = ir.CreateLoad(ir.getInt32Ty(), positions[axis]);
  body();
  if (frame.is_open()) {
    llvm::Value* carry = ir.getTrue();
    for (size_t axis = 0; axis < 3; ++axis) {
      llvm::Value* next = ir.CreateAdd(frame.tile[axis], ir.CreateZExt(carry, ir.getInt32Ty()));
      carry = ir.CreateICmpEQ(next, counts[axis]);
      ir.CreateStore(ir.CreateSelect(carry, ir.getInt32(0), next), positions[axis]);
    }
    llvm::Value* fewer = ir.CreateSub(ir.CreateLoad(ir.getInt64Ty(), left), ir.getInt64(1));
    ir.CreateStore(fewer, left);
    ir.CreateCondBr(ir.CreateIsNotNull(fewer), head, done);
  }
  ir.SetInsertPoint(done);
}

}  // namespace

uint64_t generate(const lane::Kernel& kernel, const Machine& machine, llvm::Module& module, std::string_view name) {
  llvm::Function* function = declare_kernel(module, name);
  Frame frame(kernel, machine, *function);
  BodyEmitter emitter(frame);
  emitter.emit_prologue();
  for_each_tile(frame, function->getArg(2), function->getArg(3), [&] { emitter.emit_tile(); });
  frame.ir.CreateRetVoid();
  return frame.scratch_bytes();
}

}  // namespace lanewise::cpu::codegen
