// Lanes may collide, so they take turns. One thread owns a workgroup, so in shared memory that is all it takes.
#include "back/cpu/codegen/accesses.h"
#include "back/cpu/codegen/updates.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

// The turns of a batch with all its lanes are written out this many at a time.
constexpr uint32_t unrolled_turns = 16;

class AtomicEmitter {
 public:
  AtomicEmitter(Frame& frame, Values& values, Regions& regions, const Node& node)
      : frame_(frame),
        ir_(frame.ir),
        values_(values),
        regions_(regions),
        node_(node),
        type_(frame.scalar_type(accessed_type(node))),
        flags_(frame.masked(values.slices(node.operands[Access::valid]))) {}

  void emit(const Tallies::Tally* tally, bool is_result_used) {
    const bool is_ours_alone = frame_.kernel.space_of(node_) != Space::buffer;
    const bool has_one_base = is_batch_wide(Access::slot);
    const bool has_one_address = has_one_base && is_batch_wide(Access::offset);
    const bool combines = can_combine(node_.atomic) && has_one_address;
    frame_.remark(node_, combines ? Form::combined : tally != nullptr ? Form::tallied : Form::in_turn);
    const auto in = [&](Value* own_memory) {
      own_memory_ = own_memory;
      return combines ? combined(is_result_used) : in_turn(is_result_used);
    };
    const Slices results = tally != nullptr ? frame_.either(
                                                  tally->is_in_use, Odds::likely, [&] { return in(tally->words); },
                                                  [&] { return in(nullptr); })
                                            : in(is_ours_alone ? regions_.base(node_, 0) : nullptr);
    if (is_result_used) values_.define(&node_, results);
  }

 private:
  bool is_batch_wide(size_t operand) const { return frame_.shapes.spread(node_.operands[operand]) <= Level::batch; }
  Value* combine(Value* old, Value* value) { return updated(ir_, node_.atomic, old, value); }
  Value* identities() { return identity_of(node_.atomic, frame_.vector_of(type_)); }
  Slices zeros() const { return Slices(frame_.slice_count, llvm::Constant::getNullValue(frame_.vector_of(type_))); }

  Value* update(Value* base, Value* offset, Value* value, Value* comparand = nullptr) {
    const Update update = {node_.atomic, type_, frame_.at(own_memory_ != nullptr ? own_memory_ : base, offset), value,
                           comparand};
    return own_memory_ != nullptr ? update_alone(ir_, update) : update_atomically(ir_, update);
  }

  Slices in_turn(bool is_result_used) {
    Value* results = is_result_used ? frame_.spill(2, zeros()) : nullptr;
    std::array<Value*, 2> arrays = {};
    for (size_t index = Access::value; index < node_.operands.size(); ++index) {
      if (!is_batch_wide(index))
        arrays[index - Access::value] = frame_.spill(index, values_.slices(node_.operands[index]));
    }
    const auto take_turn = [&](Value* lane, Value* base, Value* offset) {
      const auto operand = [&](size_t index) -> Value* {
        if (index >= node_.operands.size()) return nullptr;
        Value* array = arrays[index - Access::value];
        return array != nullptr ? ir_.CreateLoad(type_, ir_.CreateGEP(type_, array, lane))
                                : values_.first(node_.operands[index]);
      };
      Value* value = operand(Access::value);
      Value* old = update(base, offset, value, operand(Access::comparand));
      if (results != nullptr) ir_.CreateStore(old, ir_.CreateGEP(type_, results, lane));
    };
    const auto some_lanes = [&] { return regions_.for_each_offset(node_, flags_, take_turn), Slices(); };
    const auto all_lanes = [&] {
      Value* offsets = frame_.spill(0, regions_.offsets(node_));
      const uint32_t step = std::min(frame_.width, unrolled_turns);
      frame_.repeat(ir_.getInt32(frame_.width / step), [&](Value* index) {
        Value* first = ir_.CreateMul(ir_.CreateZExt(index, ir_.getInt64Ty()), ir_.getInt64(step));
        for (uint32_t turn = 0; turn < step; ++turn) {
          Value* lane = ir_.CreateAdd(first, ir_.getInt64(turn));
          take_turn(lane, own_memory_,
                    ir_.CreateLoad(ir_.getInt32Ty(), ir_.CreateGEP(ir_.getInt32Ty(), offsets, lane)));
        }
      });
      return Slices();
    };
    // Beside a locked instruction, finding the next lane costs nothing.
    frame_.either(own_memory_ != nullptr ? frame_.all(flags_) : ir_.getFalse(), Odds::likely, all_lanes, some_lanes);
    return results != nullptr ? frame_.reload(results, type_) : Slices();
  }

  Value* shifted_up(Value* vector, uint32_t distance) {
    llvm::SmallVector<int, 16> picks;
    for (uint32_t lane = 0; lane < frame_.slice_width; ++lane) {
      picks.push_back(static_cast<int>(frame_.slice_width + lane - distance));
    }
    return ir_.CreateShuffleVector(identities(), vector, picks);
  }

  // Each lane combined with those below it.
  Value* scan(Value* vector) {
    for (uint32_t distance = 1; distance < frame_.slice_width; distance *= 2) {
      vector = combine(vector, shifted_up(vector, distance));
    }
    return vector;
  }

  // One update for the batch. Each lane then gets what it would have found after the lanes before it.
  Slices combined(bool is_result_used) {
    const auto update_once = [&] {
      Slices operands = frame_.each_slice([&](uint32_t slice) {
        return frame_.blend(flags_[slice], values_.slice(node_.operands[Access::value], slice), identities());
      });
      for (; !is_result_used && operands.size() > 1; operands.pop_back())
        operands[0] = combine(operands[0], operands.back());
      Value* total = nullptr;
      Slices before;
      for (Value* operand : operands) {
        Value* scanned = scan(operand);
        Value* last = ir_.CreateExtractElement(scanned, frame_.slice_width - 1);
        before.push_back(total != nullptr ? combine(frame_.splat(total), shifted_up(scanned, 1))
                                          : shifted_up(scanned, 1));
        total = total != nullptr ? combine(total, last) : last;
      }
      Value* offset = ir_.CreateAdd(values_.first(node_.operands[Access::offset]), ir_.getInt32(node_.immediate));
      Value* old = update(regions_.base(node_, 0), offset, total);
      if (!is_result_used) return Slices();
      return frame_.each_slice([&](uint32_t slice) { return combine(frame_.splat(old), before[slice]); });
    };
    return frame_.either(frame_.any(flags_), Odds::likely, update_once,
                         [&] { return is_result_used ? zeros() : Slices(); });
  }

  Frame& frame_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  Regions& regions_;
  const Node& node_;
  llvm::Type* type_;
  Slices flags_;
  Value* own_memory_ = nullptr;  // the base of the region or its tally, if no other thread uses it
};

}  // namespace

void emit_atomic(Frame& frame, Values& values, Regions& regions, const Tallies& tallies, const Node& atomic,
                 bool is_result_used) {
  AtomicEmitter(frame, values, regions, atomic).emit(tallies.find(atomic), is_result_used);
}

}  // namespace lanewise::cpu::codegen
