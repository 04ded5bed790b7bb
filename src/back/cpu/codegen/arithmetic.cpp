#include "back/cpu/codegen/arithmetic.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "back/cpu/codegen/calls.h"
#include "base/error.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Instruction;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

class Arithmetic {
 public:
  Arithmetic(Frame& frame, const Node& node, llvm::ArrayRef<Value*> operands)
      : frame_(frame), ir_(frame.ir), node_(node), operands_(operands), a_(operands.front()), b_(operands.back()) {}

  Value* emit() {
    switch (node_.op) {
      case Op::add: return ir_.CreateAdd(a_, b_);
      case Op::sub: return ir_.CreateSub(a_, b_);
      case Op::mul: return ir_.CreateMul(a_, b_);
      case Op::umul_high: return high_product(false);
      case Op::smul_high: return high_product(true);
      case Op::udiv: return divide(Instruction::UDiv);
      case Op::sdiv: return divide(Instruction::SDiv);
      case Op::urem: return divide(Instruction::URem);
      case Op::srem: return divide(Instruction::SRem);
      case Op::bit_and: return ir_.CreateAnd(a_, b_);
      case Op::bit_or: return ir_.CreateOr(a_, b_);
      case Op::bit_xor: return ir_.CreateXor(a_, b_);
      case Op::shl: return ir_.CreateShl(a_, shift_count());
      case Op::lshr: return ir_.CreateLShr(a_, shift_count());
      case Op::ashr: return ir_.CreateAShr(a_, shift_count());
      case Op::umin: return call(Intrinsic::umin);
      case Op::umax: return call(Intrinsic::umax);
      case Op::smin: return call(Intrinsic::smin);
      case Op::smax: return call(Intrinsic::smax);
      case Op::popcount: return call(Intrinsic::ctpop);
      case Op::leading_zeros: return ir_.CreateBinaryIntrinsic(Intrinsic::ctlz, a_, ir_.getFalse());
      case Op::trailing_zeros: return ir_.CreateBinaryIntrinsic(Intrinsic::cttz, a_, ir_.getFalse());
      case Op::bit_reverse: return call(Intrinsic::bitreverse);
      case Op::eq: return compare(llvm::CmpInst::ICMP_EQ);
      case Op::ne: return compare(llvm::CmpInst::ICMP_NE);
      case Op::ult: return compare(llvm::CmpInst::ICMP_ULT);
      case Op::ule: return compare(llvm::CmpInst::ICMP_ULE);
      case Op::slt: return compare(llvm::CmpInst::ICMP_SLT);
      case Op::sle: return compare(llvm::CmpInst::ICMP_SLE);
      case Op::fadd: return ir_.CreateFAdd(a_, b_);
      case Op::fsub: return ir_.CreateFSub(a_, b_);
      case Op::fmul: return ir_.CreateFMul(a_, b_);
      case Op::fdiv: return ir_.CreateFDiv(a_, b_);
      case Op::fma: return fma(a_, operands_[1], b_);
      case Op::fneg: return ir_.CreateFNeg(a_);
      case Op::fabs: return call(Intrinsic::fabs);
      case Op::fmin: return call(Intrinsic::minnum);
      case Op::fmax: return call(Intrinsic::maxnum);
      case Op::sqrt: return call(Intrinsic::sqrt);
      case Op::rsqrt: return reciprocal_root();
      case Op::floor: return call(Intrinsic::floor);
      case Op::ceil: return call(Intrinsic::ceil);
      case Op::trunc: return call(Intrinsic::trunc);
      case Op::round_even: return call(Intrinsic::roundeven);
      case Op::feq: return compare(llvm::CmpInst::FCMP_OEQ);
      case Op::flt: return compare(llvm::CmpInst::FCMP_OLT);
      case Op::fle: return compare(llvm::CmpInst::FCMP_OLE);
      case Op::select: return frame_.blend(a_, operands_[1], b_);
      case Op::zext: return ir_.CreateZExt(number(), result_type());
      case Op::sext: return ir_.CreateSExt(number(), result_type());
      case Op::narrow: return narrow();
      case Op::bitcast: return ir_.CreateBitCast(a_, result_type());
      case Op::fconvert: return ir_.CreateFPCast(a_, result_type());
      case Op::stof: return ir_.CreateSIToFP(number(), result_type());
      case Op::utof: return ir_.CreateUIToFP(number(), result_type());
      case Op::ftos: return ir_.CreateFreeze(float_to_signed());
      case Op::ftou: return ir_.CreateFreeze(ir_.CreateFPToUI(a_, result_type()));
      case Op::half_to_float: return half_to_float();
      case Op::float_to_half: return float_to_half();
      case Op::find_buffer: return emit_find_buffer(frame_, node_, a_);
      default: LW_UNREACHABLE();
    }
  }

 private:
  llvm::Type* like(llvm::Type* element) const { return a_->getType()->getWithNewType(element); }
  llvm::Type* result_type() const { return like(frame_.scalar_type(node_.type)); }
  uint32_t bits() const { return a_->getType()->getScalarSizeInBits(); }
  Value* word(uint32_t value) const { return llvm::ConstantInt::get(like(ir_.getInt32Ty()), value); }
  Value* real(double value) const { return llvm::ConstantFP::get(like(ir_.getFloatTy()), value); }

  Value* number() { return node_.operands[0]->type == Type::boolean ? frame_.to_bits(a_) : a_; }
  Value* call(Intrinsic::ID id) { return ir_.CreateIntrinsic(id, {a_->getType()}, operands_); }
  Value* compare(llvm::CmpInst::Predicate predicate) { return frame_.to_flags(ir_.CreateCmp(predicate, a_, b_)); }

  Value* narrow() {
    Value* low = ir_.CreateTrunc(a_, result_type());
    return node_.type == Type::boolean ? frame_.to_flags(low) : low;
  }

  Value* shift_count() { return node_.operands[1]->range.high < bits() ? b_ : ir_.CreateAnd(b_, bits() - 1); }

  Value* fma(Value* a, Value* b, Value* c) {
    if (frame_.machine.has_fma) return ir_.CreateIntrinsic(Intrinsic::fma, {a->getType()}, {a, b, c});
    return ir_.CreateFAdd(ir_.CreateFMul(a, b), c);
  }

  Value* high_product(bool is_signed) {
    llvm::Type* wide = like(ir_.getIntNTy(2 * bits()));
    Value* product = ir_.CreateMul(ir_.CreateIntCast(a_, wide, is_signed), ir_.CreateIntCast(b_, wide, is_signed));
    return ir_.CreateTrunc(ir_.CreateLShr(product, bits()), a_->getType());
  }

  Value* divide(Instruction::BinaryOps how) {
    llvm::Type* type = a_->getType();
    const bool is_signed = how == Instruction::SDiv || how == Instruction::SRem;
    const Node* divisor = node_.operands[1];
    if (divisor->is_constant() && divisor->immediate != 0 && divisor->immediate != all_ones(divisor->type)) {
      return ir_.CreateBinOp(how, a_, b_);
    }

    // The reciprocal of a divisor that is the same in all lanes is one scalar division, which mostly leaves its loop.
    const bool is_vector = type->isVectorTy();
    Value* common = is_vector ? llvm::getSplatValue(b_) : divisor->invariant ? b_ : nullptr;
    if (common != nullptr && bits() == 32) return divide_by_reciprocal(how, common);

    Value* would_trap = ir_.CreateIsNull(b_);
    if (is_signed) {
      Value* least = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(bits()));
      Value* overflows =
          ir_.CreateAnd(ir_.CreateICmpEQ(a_, least), ir_.CreateICmpEQ(b_, llvm::Constant::getAllOnesValue(type)));
      would_trap = ir_.CreateOr(would_trap, overflows);
    }
    Value* safe = ir_.CreateSelect(would_trap, llvm::ConstantInt::get(type, 1), b_);
    if (!is_vector || bits() == 64) return ir_.CreateBinOp(how, a_, safe);

    // No CPU divides integer vectors. A float with this much room to spare truncates to the exact quotient.
    llvm::Type* real_type = like(bits() == 32 ? ir_.getDoubleTy() : ir_.getFloatTy());
    const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
    Value* ratio = ir_.CreateFDiv(ir_.CreateCast(to_real, a_, real_type), ir_.CreateCast(to_real, safe, real_type));
    Value* quotient = ir_.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
    if (how == Instruction::UDiv || how == Instruction::SDiv) return quotient;
    return ir_.CreateSub(a_, ir_.CreateMul(quotient, safe));
  }

  // (n + 1/2) / d is at least 1/2d from an integer, which is far more than a double's error in it.
  Value* divide_by_reciprocal(Instruction::BinaryOps how, Value* divisor) {
    const bool is_signed = how == Instruction::SDiv || how == Instruction::SRem;
    const auto magnitude = [&](Value* x) {
      return is_signed ? ir_.CreateBinaryIntrinsic(Intrinsic::abs, x, ir_.getFalse()) : x;
    };
    const auto in_all_lanes = [&](Value* x) { return a_->getType()->isVectorTy() ? frame_.splat(x) : x; };
    const auto number = [&](double value) { return llvm::ConstantFP::get(ir_.getDoubleTy(), value); };
    divisor = ir_.CreateSelect(ir_.CreateIsNull(divisor), ir_.getInt32(1), divisor);
    Value* reciprocal = ir_.CreateFDiv(number(1), ir_.CreateUIToFP(magnitude(divisor), ir_.getDoubleTy()));
    Value* bias = ir_.CreateFSub(ir_.CreateFMul(reciprocal, number(0.5)), number(0.5));

    Value* numerator = ir_.CreateUIToFP(magnitude(a_), like(ir_.getDoubleTy()));
    Value* half_below = fma(numerator, in_all_lanes(reciprocal), in_all_lanes(bias));
    // The sum is rounded to an integer, which lies in its low bits.
    Value* rounded = ir_.CreateFAdd(half_below, in_all_lanes(number(0x1.8p52)));
    Value* quotient = ir_.CreateTrunc(ir_.CreateBitCast(rounded, like(ir_.getInt64Ty())), a_->getType());
    if (is_signed) {
      Value* sign = ir_.CreateAShr(ir_.CreateXor(a_, in_all_lanes(divisor)), 31);
      quotient = ir_.CreateSub(ir_.CreateXor(quotient, sign), sign);
    }
    if (how == Instruction::UDiv || how == Instruction::SDiv) return quotient;
    return ir_.CreateSub(a_, ir_.CreateMul(quotient, in_all_lanes(divisor)));
  }

  // x86 rounds to nearest as it converts.
  Value* float_to_signed() {
    const auto* source = llvm::dyn_cast<llvm::IntrinsicInst>(a_);
    if (source == nullptr || source->getIntrinsicID() != Intrinsic::roundeven || !frame_.machine.has_gather ||
        node_.type != Type::i32) {
      return ir_.CreateFPToSI(a_, result_type());
    }
    return ir_.CreateIntrinsic(Intrinsic::lrint, {result_type(), a_->getType()}, {source->getArgOperand(0)});
  }

  // The CPU's estimate at its full width, so that a lane's result does not depend on the shape of its operand.
  Value* estimate_reciprocal_root() {
    const uint32_t lanes = frame_.machine.lanes();
    const bool is_vector = a_->getType()->isVectorTy();
    const auto resized = [&](Value* vector, uint32_t from, uint32_t to) {
      llvm::SmallVector<int, 16> picks;
      for (uint32_t lane = 0; lane < to; ++lane) picks.push_back(static_cast<int>(lane % from));
      return from == to ? vector : ir_.CreateShuffleVector(vector, picks);
    };
    Value* x = is_vector ? resized(a_, frame_.slice_width, lanes) : ir_.CreateVectorSplat(lanes, a_);
    Value* estimate = lanes == 16
                          ? ir_.CreateIntrinsic(Intrinsic::x86_avx512_rsqrt14_ps_512, {}, {x, x, ir_.getInt16(0xFFFF)})
                          : ir_.CreateIntrinsic(Intrinsic::x86_avx_rsqrt_ps_256, {}, {x});
    return is_vector ? resized(estimate, lanes, frame_.slice_width) : ir_.CreateExtractElement(estimate, uint64_t{0});
  }

  Value* reciprocal_root() {
    if (node_.type != Type::f32 || !frame_.machine.has_root_estimate) {
      return ir_.CreateFDiv(llvm::ConstantFP::get(a_->getType(), 1), call(Intrinsic::sqrt));
    }
    // One Newton step with its residual by FMA is within 2 ULP. For 0 and infinity the estimate is the answer.
    Value* estimate = estimate_reciprocal_root();
    Value* residual = fma(ir_.CreateFNeg(ir_.CreateFMul(a_, estimate)), estimate, real(1));
    Value* refined = fma(ir_.CreateFMul(estimate, real(0.5)), residual, estimate);
    return ir_.CreateSelect(ir_.CreateFCmpOGT(residual, real(-1)), refined, estimate);
  }

  Value* as_word(Value* value) { return ir_.CreateBitCast(value, like(ir_.getInt32Ty())); }
  Value* as_real(Value* value) { return ir_.CreateBitCast(value, like(ir_.getFloatTy())); }

  Value* half_to_float() {
    if (frame_.machine.has_half) return ir_.CreateFPExt(ir_.CreateBitCast(a_, like(ir_.getHalfTy())), result_type());
    Value* half = ir_.CreateZExt(a_, like(ir_.getInt32Ty()));
    Value* magnitude = ir_.CreateAnd(half, 0x7FFF);
    Value* placed = ir_.CreateShl(magnitude, 13);
    Value* subnormal = as_word(ir_.CreateFMul(ir_.CreateSIToFP(magnitude, result_type()), real(0x1p-24)));
    Value* is_finite = ir_.CreateICmpSLT(magnitude, word(0x7C00));
    Value* rebiased =
        ir_.CreateAdd(placed, ir_.CreateSelect(is_finite, word((127 - 15) << 23), word((255 - 31) << 23)));
    Value* result = ir_.CreateSelect(ir_.CreateICmpSLT(magnitude, word(0x0400)), subnormal, rebiased);
    return as_real(ir_.CreateOr(result, ir_.CreateShl(ir_.CreateAnd(half, 0x8000), 16)));
  }

  Value* float_to_half() {
    LW_ASSERT(node_.operands[0]->type == Type::f32);
    if (frame_.machine.has_half) return ir_.CreateBitCast(ir_.CreateFPTrunc(a_, like(ir_.getHalfTy())), result_type());
    Value* magnitude = ir_.CreateAnd(as_word(a_), 0x7FFFFFFF);
    // The last place of 0.5 is that of a subnormal half, so the addition rounds as the conversion must.
    Value* subnormal = ir_.CreateSub(as_word(ir_.CreateFAdd(as_real(magnitude), real(0.5))), as_word(real(0.5)));
    Value* tie_breaker = ir_.CreateAnd(ir_.CreateLShr(magnitude, 13), 1);
    Value* rounded = ir_.CreateAdd(ir_.CreateAdd(magnitude, word(0xFFF - ((127U - 15) << 23))), tie_breaker);
    Value* normal = ir_.CreateBinaryIntrinsic(Intrinsic::umin, ir_.CreateLShr(rounded, 13), word(0x7C00));
    Value* half = ir_.CreateSelect(ir_.CreateICmpSLT(magnitude, as_word(real(0x1p-14))), subnormal, normal);
    half = ir_.CreateSelect(ir_.CreateICmpSGT(magnitude, word(0x7F800000)), word(0x7E00), half);
    return ir_.CreateTrunc(ir_.CreateOr(half, ir_.CreateAnd(ir_.CreateLShr(as_word(a_), 16), 0x8000)), result_type());
  }

  Frame& frame_;
  llvm::IRBuilder<>& ir_;
  const Node& node_;
  llvm::ArrayRef<Value*> operands_;
  Value* a_;
  Value* b_;  // the last operand
};

}  // namespace

Value* emit_arithmetic(Frame& frame, const Node& node, llvm::ArrayRef<Value*> operands) {
  return Arithmetic(frame, node, operands).emit();
}

}  // namespace lanewise::cpu::codegen
