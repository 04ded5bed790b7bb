#include "back/cpu/codegen/updates.h"

#include "base/error.h"

namespace lanewise::cpu::codegen {
namespace {

using lane::Atomic;
using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

AtomicRMWInst::BinOp operation_of(Atomic kind) {
  switch (kind) {
    case Atomic::exchange: return AtomicRMWInst::Xchg;
    case Atomic::add: return AtomicRMWInst::Add;
    case Atomic::smin: return AtomicRMWInst::Min;
    case Atomic::umin: return AtomicRMWInst::UMin;
    case Atomic::smax: return AtomicRMWInst::Max;
    case Atomic::umax: return AtomicRMWInst::UMax;
    case Atomic::bit_and: return AtomicRMWInst::And;
    case Atomic::bit_or: return AtomicRMWInst::Or;
    case Atomic::bit_xor: return AtomicRMWInst::Xor;
    case Atomic::fadd: return AtomicRMWInst::FAdd;
    case Atomic::fmin: return AtomicRMWInst::FMin;
    case Atomic::fmax: return AtomicRMWInst::FMax;
    default: LW_UNREACHABLE();
  }
}

}  // namespace

llvm::Constant* identity_of(Atomic kind, llvm::Type* type) {
  const uint32_t bits = type->getScalarSizeInBits();
  switch (kind) {
    case Atomic::smin: return llvm::ConstantInt::get(type, llvm::APInt::getSignedMaxValue(bits));
    case Atomic::smax: return llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(bits));
    case Atomic::umin:
    case Atomic::bit_and: return llvm::Constant::getAllOnesValue(type);
    default: return llvm::Constant::getNullValue(type);
  }
}

Value* updated(llvm::IRBuilder<>& ir, Atomic kind, Value* old, Value* value) {
  switch (kind) {
    case Atomic::add: return ir.CreateAdd(old, value);
    case Atomic::smin: return ir.CreateBinaryIntrinsic(Intrinsic::smin, old, value);
    case Atomic::umin: return ir.CreateBinaryIntrinsic(Intrinsic::umin, old, value);
    case Atomic::smax: return ir.CreateBinaryIntrinsic(Intrinsic::smax, old, value);
    case Atomic::umax: return ir.CreateBinaryIntrinsic(Intrinsic::umax, old, value);
    case Atomic::bit_and: return ir.CreateAnd(old, value);
    case Atomic::bit_or: return ir.CreateOr(old, value);
    case Atomic::bit_xor: return ir.CreateXor(old, value);
    case Atomic::fadd: return ir.CreateFAdd(old, value);
    case Atomic::fmin: return ir.CreateMinNum(old, value);
    case Atomic::fmax: return ir.CreateMaxNum(old, value);
    default: return value;
  }
}

Value* update_alone(llvm::IRBuilder<>& ir, const Update& update) {
  const auto [kind, type, pointer, value, comparand] = update;
  Value* old = ir.CreateAlignedLoad(type, pointer, llvm::Align(1));
  if (value == nullptr) return old;
  Value* next = comparand != nullptr ? ir.CreateSelect(ir.CreateICmpEQ(old, comparand), value, old)
                                     : updated(ir, kind, old, value);
  ir.CreateAlignedStore(next, pointer, llvm::Align(1));
  return old;
}

Value* update_atomically(llvm::IRBuilder<>& ir, const Update& update) {
  const auto [kind, type, pointer, value, comparand] = update;
  const llvm::Align alignment(type->getScalarSizeInBits() / 8);
  constexpr AtomicOrdering order = AtomicOrdering::SequentiallyConsistent;
  if (kind == Atomic::load) {
    llvm::LoadInst* load = ir.CreateAlignedLoad(type, pointer, alignment);
    load->setAtomic(AtomicOrdering::Acquire);
    return load;
  }
  if (kind == Atomic::store) {
    ir.CreateAlignedStore(value, pointer, alignment)->setAtomic(AtomicOrdering::Release);
    return nullptr;
  }
  if (comparand == nullptr) return ir.CreateAtomicRMW(operation_of(kind), pointer, value, alignment, order);
  return ir.CreateExtractValue(ir.CreateAtomicCmpXchg(pointer, comparand, value, alignment, order, order), 0);
}

}  // namespace lanewise::cpu::codegen
