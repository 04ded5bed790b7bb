// Lanes may collide, so they take turns. One thread owns a workgroup, so in shared memory that is all it takes.
#include "back/cpu/codegen/accesses.h"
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

class AtomicEmitter {
 public:
  AtomicEmitter(Frame& frame, Values& values, Regions& regions, const Node& node)
      : frame_(frame),
        ir_(frame.ir),
        values_(values),
        regions_(regions),
        node_(node),
        type_(frame.scalar_type(accessed_type(node))),
        alignment_(byte_size(accessed_type(node))),
        flags_(frame.masked(values.slices(node.operands[Access::valid]))) {}

  void emit(bool is_result_used) {
    Value* zero = llvm::Constant::getNullValue(frame_.vector_of(type_));
    if (is_result_used) results_ = frame_.spill(2, Slices(frame_.slice_count, zero));
    const auto is_batch_wide = [&](size_t index) {
      return frame_.shapes.spread(node_.operands[index]) <= Level::batch;
    };
    const bool can_combine = node_.atomic >= Atomic::add && node_.atomic <= Atomic::bit_xor;
    if (can_combine && is_batch_wide(Access::offset) && is_batch_wide(Access::slot) && space() != Space::local) {
      const auto nothing = [] { return Slices(); };
      frame_.either(frame_.any(flags_), Odds::likely, [&] { return combined(), Slices(); }, nothing);
    } else {
      lane_by_lane();
    }
    if (is_result_used) values_.define(&node_, frame_.reload(results_, type_));
  }

 private:
  Space space() const { return frame_.kernel.space_of(node_); }
  Value* element(Value* array, Value* lane) { return ir_.CreateGEP(type_, array, lane); }

  Value* combine(Value* old, Value* value) {
    switch (node_.atomic) {
      case Atomic::add: return ir_.CreateAdd(old, value);
      case Atomic::smin: return ir_.CreateBinaryIntrinsic(Intrinsic::smin, old, value);
      case Atomic::umin: return ir_.CreateBinaryIntrinsic(Intrinsic::umin, old, value);
      case Atomic::smax: return ir_.CreateBinaryIntrinsic(Intrinsic::smax, old, value);
      case Atomic::umax: return ir_.CreateBinaryIntrinsic(Intrinsic::umax, old, value);
      case Atomic::bit_and: return ir_.CreateAnd(old, value);
      case Atomic::bit_or: return ir_.CreateOr(old, value);
      case Atomic::bit_xor: return ir_.CreateXor(old, value);
      case Atomic::fadd: return ir_.CreateFAdd(old, value);
      case Atomic::fmin: return ir_.CreateMinNum(old, value);
      case Atomic::fmax: return ir_.CreateMaxNum(old, value);
      default: return value;
    }
  }

  Value* identity() {
    const uint32_t bits = type_->getIntegerBitWidth();
    switch (node_.atomic) {
      case Atomic::smin: return ir_.getInt(llvm::APInt::getSignedMaxValue(bits));
      case Atomic::smax: return ir_.getInt(llvm::APInt::getSignedMinValue(bits));
      case Atomic::umin:
      case Atomic::bit_and: return ir_.getInt(llvm::APInt::getAllOnes(bits));
      default: return ir_.getIntN(bits, 0);
    }
  }

  Value* reduce(Value* vector) {
    for (uint32_t half = frame_.slice_width / 2; half > 0; half /= 2) {
      llvm::SmallVector<int, 16> partners;
      for (uint32_t lane = 0; lane < frame_.slice_width; ++lane) partners.push_back(static_cast<int>(lane ^ half));
      vector = combine(vector, ir_.CreateShuffleVector(vector, partners));
    }
    return ir_.CreateExtractElement(vector, uint64_t{0});
  }

  // Returns what was there, if the operation does.
  Value* update(Value* pointer, Value* value, Value* comparand) {
    if (space() != Space::buffer) {
      Value* old = ir_.CreateAlignedLoad(type_, pointer, llvm::Align(1));
      if (value == nullptr) return old;
      Value* updated =
          comparand != nullptr ? ir_.CreateSelect(ir_.CreateICmpEQ(old, comparand), value, old) : combine(old, value);
      ir_.CreateAlignedStore(updated, pointer, llvm::Align(1));
      return old;
    }
    constexpr AtomicOrdering order = AtomicOrdering::SequentiallyConsistent;
    if (node_.atomic == Atomic::load) {
      llvm::LoadInst* load = ir_.CreateAlignedLoad(type_, pointer, alignment_);
      load->setAtomic(AtomicOrdering::Acquire);
      return load;
    }
    if (node_.atomic == Atomic::store) {
      ir_.CreateAlignedStore(value, pointer, alignment_)->setAtomic(AtomicOrdering::Release);
      return nullptr;
    }
    if (comparand == nullptr) return ir_.CreateAtomicRMW(operation_of(node_.atomic), pointer, value, alignment_, order);
    return ir_.CreateExtractValue(ir_.CreateAtomicCmpXchg(pointer, comparand, value, alignment_, order, order), 0);
  }

  void lane_by_lane() {
    std::array<Value*, 2> arrays = {};
    for (size_t index = Access::value; index < node_.operands.size(); ++index) {
      const Node* operand = node_.operands[index];
      if (frame_.shapes.spread(operand) > Level::batch) {
        arrays[index - Access::value] = frame_.spill(index, values_.slices(operand));
      }
    }
    regions_.for_each_address(node_, flags_, [&](Value* lane, Value* pointer) {
      const auto operand = [&](size_t index) -> Value* {
        if (index >= node_.operands.size()) return nullptr;
        Value* array = arrays[index - Access::value];
        return array != nullptr ? ir_.CreateLoad(type_, element(array, lane)) : values_.first(node_.operands[index]);
      };
      Value* value = operand(Access::value);
      Value* old = update(pointer, value, operand(Access::comparand));
      if (results_ != nullptr) ir_.CreateStore(old, element(results_, lane));
    });
  }

  // One update for the batch. Each lane then gets what it would have found after the lanes before it.
  void combined() {
    const Slices operands = values_.slices(node_.operands[Access::value]);
    Value* total = frame_.splat(identity());
    for (uint32_t slice = 0; slice < frame_.slice_count; ++slice) {
      total = combine(total, frame_.blend(flags_[slice], operands[slice], frame_.splat(identity())));
    }
    Value* offset = ir_.CreateAdd(values_.first(node_.operands[Access::offset]), ir_.getInt32(node_.immediate));
    Value* old = update(frame_.at(regions_.base(node_, 0), offset), reduce(total), nullptr);
    if (results_ == nullptr) return;

    Value* running = frame_.variable(type_);
    ir_.CreateStore(old, running);
    Value* lanes = frame_.spill(Access::value, operands);
    frame_.for_each_lane(flags_, [&](Value* lane) {
      Value* found = ir_.CreateLoad(type_, running);
      ir_.CreateStore(found, element(results_, lane));
      ir_.CreateStore(combine(found, ir_.CreateLoad(type_, element(lanes, lane))), running);
    });
  }

  Frame& frame_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  Regions& regions_;
  const Node& node_;
  llvm::Type* type_;
  llvm::Align alignment_;
  Slices flags_;
  Value* results_ = nullptr;
};

}  // namespace

void emit_atomic(Frame& frame, Values& values, Regions& regions, const Node& atomic, bool is_result_used) {
  AtomicEmitter(frame, values, regions, atomic).emit(is_result_used);
}

}  // namespace lanewise::cpu::codegen
