#include "back/cpu/codegen/frame.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "back/cpu/abi.h"

namespace lanewise::cpu::codegen {
namespace {

constexpr uint64_t widest_slice_bytes = 128;

bool is_true(const llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant != nullptr && constant->isAllOnesValue();
}

bool is_false(const llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant != nullptr && constant->isNullValue();
}

}  // namespace

Frame::Frame(const lane::Kernel& lane_kernel, const Machine& target, llvm::Function& function, const Frame* outer)
    : kernel(lane_kernel),
      machine(target),
      shapes(kernel),
      slice_width(kernel.placement.slice_width),
      slice_count(kernel.placement.slice_count()),
      width(kernel.placement.width),
      ir(function.getContext()),
      function_(function),
      entry_(function.getContext()) {
  if (outer != nullptr) {
    entry_.restoreIP(outer->entry_.saveIP());
    ir.restoreIP(outer->ir.saveIP());
    tile.fill(ir.getInt32(0));
    reserved_ = outer->reserved_;
    return;
  }
  entry_.SetInsertPoint(new_block());
  ir.SetInsertPoint(new_block());
  entry_.SetInsertPoint(entry_.CreateBr(ir.GetInsertBlock()));
}

void Frame::nest(const lane::Kernel& other, llvm::function_ref<void(Frame&)> fill) {
  Frame inner(other, machine, function_, this);
  fill(inner);
  ir.restoreIP(inner.ir.saveIP());
  reserved_ = inner.reserved_;
}

llvm::Type* Frame::scalar_type(Type type) {
  if (type == Type::f32) return ir.getFloatTy();
  return type == Type::f64 ? ir.getDoubleTy() : ir.getIntNTy(bit_width(type));
}

llvm::Type* Frame::slice_type(Type type) {
  return vector_of(type == Type::boolean && !machine.has_masks ? ir.getInt32Ty() : scalar_type(type));
}

llvm::Value* Frame::to_flags(llvm::Value* bits) {
  return bits->getType()->isVectorTy() ? ir.CreateSExt(bits, slice_type(Type::boolean)) : bits;
}

llvm::Value* Frame::to_bits(llvm::Value* flags) {
  return flags->getType()->isIntOrIntVectorTy(1) ? flags : ir.CreateIsNeg(flags);
}

llvm::Value* Frame::splat(llvm::Value* scalar) {
  if (scalar->getType()->isIntegerTy(1)) scalar = ir.CreateSExt(scalar, slice_type(Type::boolean)->getScalarType());
  return ir.CreateVectorSplat(slice_width, scalar);
}

llvm::Value* Frame::blend(llvm::Value* flags, llvm::Value* a, llvm::Value* b) {
  return is_true(flags) ? a : ir.CreateSelect(to_bits(flags), a, b);
}

llvm::Value* Frame::mask_of(uint32_t slice) {
  return mask.empty() ? llvm::Constant::getAllOnesValue(slice_type(Type::boolean)) : mask[slice];
}

Slices Frame::masked(const Slices& flags) {
  return each_slice([&](uint32_t slice) { return both(mask_of(slice), flags[slice]); });
}

llvm::Value* Frame::any(const Slices& flags) {
  if (llvm::all_of(flags, is_false)) return ir.getFalse();
  return ir.CreateIsNotNull(ir.CreateBitCast(to_bits(ir.CreateOr(flags)), ir.getIntNTy(slice_width)));
}

llvm::Value* Frame::all(const Slices& flags) {
  if (llvm::all_of(flags, is_true)) return ir.getTrue();
  llvm::Type* bits = ir.getIntNTy(slice_width);
  return ir.CreateICmpEQ(ir.CreateBitCast(to_bits(ir.CreateAnd(flags)), bits), llvm::Constant::getAllOnesValue(bits));
}

llvm::Value* Frame::lane_bits(const Slices& flags) {
  return ir.CreateOr(each_slice([&](uint32_t slice) {
    llvm::Value* bits = ir.CreateBitCast(to_bits(flags[slice]), ir.getIntNTy(slice_width));
    return ir.CreateShl(ir.CreateZExt(bits, ir.getInt64Ty()), uint64_t{slice} * slice_width);
  }));
}

llvm::Value* Frame::both(llvm::Value* a, llvm::Value* b) {
  if (is_true(a) || is_false(b)) return b;
  return is_true(b) || is_false(a) ? a : ir.CreateAnd(a, b);
}

llvm::BasicBlock* Frame::new_block() { return llvm::BasicBlock::Create(function_.getContext(), "", &function_); }

void Frame::branch(llvm::Value* condition, llvm::BasicBlock* if_true, llvm::BasicBlock* if_false, Odds odds) {
  llvm::MDBuilder metadata(ir.getContext());
  llvm::MDNode* weights =
      odds == Odds::even ? nullptr : metadata.createBranchWeights(odds == Odds::likely ? 8 : 2000, 1);
  ir.CreateCondBr(condition, if_true, if_false, weights);
}

Slices Frame::either(llvm::Value* condition, Odds odds, llvm::function_ref<Slices()> if_true,
                     llvm::function_ref<Slices()> if_false) {
  if (is_true(condition)) return if_true();
  if (is_false(condition)) return if_false();

  std::array<llvm::BasicBlock*, 2> sides = {new_block(), new_block()};
  llvm::BasicBlock* end = new_block();
  branch(condition, sides[0], sides[1], odds);
  std::array<Slices, 2> values;
  for (size_t side = 0; side < 2; ++side) {
    ir.SetInsertPoint(sides[side]);
    values[side] = side == 0 ? if_true() : if_false();
    sides[side] = ir.GetInsertBlock();
    ir.CreateBr(end);
  }
  ir.SetInsertPoint(end);
  Slices results;
  for (size_t index = 0; index < values[0].size(); ++index) {
    llvm::PHINode* phi = ir.CreatePHI(values[0][index]->getType(), 2);
    for (size_t side = 0; side < 2; ++side) phi->addIncoming(values[side][index], sides[side]);
    results.push_back(phi);
  }
  return results;
}

void Frame::repeat(llvm::Value* count, llvm::function_ref<void(llvm::Value*)> body) {
  if (count == ir.getInt32(1)) return body(ir.getInt32(0));
  llvm::BasicBlock* before = ir.GetInsertBlock();
  llvm::BasicBlock* head = new_block();
  ir.CreateBr(head);
  ir.SetInsertPoint(head);
  llvm::PHINode* index = ir.CreatePHI(ir.getInt32Ty(), 2);
  index->addIncoming(ir.getInt32(0), before);
  body(index);
  if (!is_open()) return;

  llvm::Value* next = ir.CreateAdd(index, ir.getInt32(1), "", true, true);
  index->addIncoming(next, ir.GetInsertBlock());
  llvm::BasicBlock* end = new_block();
  ir.CreateCondBr(ir.CreateICmpULT(next, count), head, end);
  ir.SetInsertPoint(end);
}

void Frame::for_each_lane(const Slices& flags, llvm::function_ref<void(llvm::Value*)> body) {
  llvm::Value* lanes = lane_bits(flags);
  llvm::BasicBlock* before = ir.GetInsertBlock();
  llvm::BasicBlock* head = new_block();
  llvm::BasicBlock* end = new_block();
  ir.CreateCondBr(ir.CreateIsNotNull(lanes), head, end);
  ir.SetInsertPoint(head);
  llvm::PHINode* left = ir.CreatePHI(ir.getInt64Ty(), 2);
  left->addIncoming(lanes, before);
  body(ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, ir.getTrue()));

  llvm::Value* rest = ir.CreateAnd(left, ir.CreateSub(left, ir.getInt64(1)));
  left->addIncoming(rest, ir.GetInsertBlock());
  ir.CreateCondBr(ir.CreateIsNotNull(rest), head, end);
  ir.SetInsertPoint(end);
}

void Frame::return_if_stopped() {
  if (stopped_ == nullptr) {
    stopped_ = new_block();
    llvm::ReturnInst::Create(ir.getContext(), stopped_);
  }
  llvm::Value* stop = ir.CreateLoad(ir.getInt32Ty(), argument(ir.getPtrTy(), offsetof(Arguments, stop)), true);
  llvm::BasicBlock* next = new_block();
  branch(ir.CreateIsNull(stop), next, stopped_, Odds::nearly_always);
  ir.SetInsertPoint(next);
}

llvm::Value* Frame::variable(llvm::Type* type) { return entry_.CreateAlloca(type); }

llvm::Value* Frame::spill(uint32_t which, const Slices& slices) {
  llvm::Value*& array = spills_[which];
  if (array == nullptr) array = variable(llvm::ArrayType::get(vector_of(ir.getInt64Ty()), slice_count));
  for (uint32_t slice = 0; slice < slice_count; ++slice) {
    llvm::Value* place = ir.CreateConstGEP1_32(slices[0]->getType()->getScalarType(), array, slice * slice_width);
    ir.CreateAlignedStore(slices[slice], place, llvm::Align(1));
  }
  return array;
}

Slices Frame::reload(llvm::Value* array, llvm::Type* element) {
  return each_slice([&](uint32_t slice) {
    llvm::Value* place = ir.CreateConstGEP1_32(element, array, slice * slice_width);
    return ir.CreateAlignedLoad(vector_of(element), place, llvm::Align(1));
  });
}

llvm::Value* Frame::at(llvm::Value* pointer, llvm::Value* unsigned_offset) {
  return ir.CreatePtrAdd(pointer, ir.CreateZExt(unsigned_offset, ir.getInt64Ty()));
}

llvm::Value* Frame::at(llvm::Value* pointer, int64_t offset) {
  return offset == 0 ? pointer : ir.CreatePtrAdd(pointer, ir.getInt64(offset));
}

llvm::Value* Frame::argument(llvm::Type* type, size_t offset) {
  llvm::LoadInst* load = entry_.CreateLoad(type, entry_.CreatePtrAdd(function_.getArg(0), entry_.getInt64(offset)));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(ir.getContext(), {}));
  return load;
}

llvm::Value* Frame::reserve(uint64_t bytes) {
  const uint64_t start = std::exchange(reserved_, llvm::alignTo(reserved_ + bytes, scratch_alignment));
  return entry_.CreatePtrAdd(function_.getArg(1), entry_.getInt64(start));
}

uint64_t Frame::scratch_bytes() const { return reserved_ + widest_slice_bytes; }

llvm::Value* Frame::constant_data(std::string_view bytes) {
  llvm::Constant* data = llvm::ConstantDataArray::getString(ir.getContext(), bytes, false);
  auto* global =
      new llvm::GlobalVariable(*function_.getParent(), data->getType(), true, llvm::GlobalValue::PrivateLinkage, data);
  global->setAlignment(llvm::Align(scratch_alignment));
  return global;
}

}  // namespace lanewise::cpu::codegen
