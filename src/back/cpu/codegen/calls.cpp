#include "back/cpu/codegen/calls.h"

#include <llvm/IR/Module.h>

#include "back/cpu/abi.h"

namespace lanewise::cpu::codegen {
namespace {

llvm::Value* host_member(Frame& frame, size_t offset) {
  return frame.argument(frame.ir.getPtrTy(), offsetof(Arguments, host) + offset);
}

// A binary search whose number of steps does not depend on the address, so that all lanes take them together.
void define_search(llvm::Function& function) {
  llvm::LLVMContext& context = function.getContext();
  llvm::Value* table = function.getArg(0);
  llvm::Value* address = function.getArg(1);
  llvm::Type* type = address->getType();
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  auto* entry = llvm::BasicBlock::Create(context, "", &function);
  auto* step = llvm::BasicBlock::Create(context, "", &function);
  auto* done = llvm::BasicBlock::Create(context, "", &function);

  llvm::IRBuilder<> ir(entry);
  llvm::Value* count = ir.CreateLoad(ir.getInt64Ty(), table);
  llvm::Value* ranges = ir.CreatePtrAdd(table, ir.getInt64(address_ranges_offset));
  ir.CreateBr(step);

  ir.SetInsertPoint(step);
  llvm::PHINode* low = ir.CreatePHI(type, 2);
  llvm::PHINode* left = ir.CreatePHI(ir.getInt64Ty(), 2);
  llvm::Value* half = ir.CreateLShr(left, 1);
  llvm::Value* middle = ir.CreateAdd(low, vector ? ir.CreateVectorSplat(vector->getNumElements(), half) : half);
  llvm::Value* place = ir.CreateGEP(llvm::ArrayType::get(ir.getInt8Ty(), sizeof(AddressRange)), ranges, middle);
  llvm::Value* start = nullptr;
  if (vector != nullptr) {
    start = ir.CreateMaskedGather(type, place, llvm::Align(alignof(AddressRange)));
  } else {
    start = ir.CreateLoad(type, place);
  }
  llvm::Value* found = ir.CreateSelect(ir.CreateICmpULE(start, address), middle, low);
  llvm::Value* rest = ir.CreateSub(left, half);
  low->addIncoming(llvm::Constant::getNullValue(type), entry);
  low->addIncoming(found, step);
  left->addIncoming(count, entry);
  left->addIncoming(rest, step);
  ir.CreateCondBr(ir.CreateICmpUGT(rest, ir.getInt64(1)), step, done);

  ir.SetInsertPoint(done);
  ir.CreateRet(ir.CreateTrunc(found, function.getReturnType()));
}

llvm::Function* search_function(Frame& frame, llvm::Type* address) {
  llvm::Module& module = *frame.ir.GetInsertBlock()->getModule();
  const char* name = address->isVectorTy() ? "find_buffers" : "find_buffer";
  if (llvm::Function* known = module.getFunction(name)) return known;

  auto* type =
      llvm::FunctionType::get(address->getWithNewType(frame.ir.getInt32Ty()), {frame.ir.getPtrTy(), address}, false);
  auto* function = llvm::Function::Create(type, llvm::Function::InternalLinkage, name, module);
  // The table never changes, so a call may be merged with another or leave its loop.
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setSpeculatable();
  define_search(*function);
  return function;
}

}  // namespace

void emit_print(Frame& frame, Values& values, const Node& print) {
  llvm::IRBuilder<>& ir = frame.ir;
  llvm::Value* words = frame.reserve(print.operands.size() * frame.width * sizeof(uint64_t));
  uint32_t at = 0;
  for (const Node* operand : print.operands) {
    for (llvm::Value* slice : values.slices(operand)) {
      ir.CreateAlignedStore(slice, ir.CreateConstGEP1_32(ir.getInt64Ty(), words, at), llvm::Align(1));
      at += frame.slice_width;
    }
  }
  llvm::Value* lanes = frame.lane_bits(frame.active());
  auto* type = llvm::FunctionType::get(
      ir.getVoidTy(), {ir.getPtrTy(), ir.getInt32Ty(), ir.getPtrTy(), ir.getInt32Ty(), ir.getInt64Ty()}, false);
  ir.CreateCall(type, host_member(frame, offsetof(Host, print)),
                {host_member(frame, offsetof(Host, context)), ir.getInt32(print.immediate), words,
                 ir.getInt32(frame.width), lanes});
}

llvm::Value* emit_clock(Frame& frame) {
  return frame.ir.CreateCall(llvm::FunctionType::get(frame.ir.getInt64Ty(), false),
                             host_member(frame, offsetof(Host, clock)));
}

llvm::Value* emit_find_buffer(Frame& frame, const Node& node, llvm::Value* address) {
  llvm::IRBuilder<>& ir = frame.ir;
  static_assert(parameter_slot == 0);
  llvm::LoadInst* parameters = ir.CreateLoad(ir.getPtrTy(), frame.argument(ir.getPtrTy(), offsetof(Arguments, slots)));
  parameters->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
  llvm::Value* table = frame.at(parameters, static_cast<int64_t>(node.immediate));
  return ir.CreateCall(search_function(frame, address->getType()), {table, address});
}

}  // namespace lanewise::cpu::codegen
