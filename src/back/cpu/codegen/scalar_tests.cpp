#include "back/cpu/codegen/scalar_tests.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "back/cpu/codegen/arithmetic.h"
#include "base/error.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

constexpr int64_t farthest_offset = int64_t{1} << 28;

// Some of the offsets that are added to one base.
struct Extent {
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;

  void cover(int64_t offset) {
    low = std::min(low, offset);
    high = std::max(high, offset);
  }
};

bool is_near(uint64_t offset, Type type) {
  const int64_t distance = sign_extend(offset, type);
  return distance > -farthest_offset && distance < farthest_offset;
}

bool is_signed_op(Op op) {
  return llvm::is_contained({Op::slt, Op::sle, Op::smin, Op::smax, Op::sdiv, Op::srem, Op::ashr, Op::sext}, op);
}

// The least and the greatest value of some lanes, in a type twice as wide. The greatest is past the end of the
// narrow type if the lanes wrap around it.
class Run {
 public:
  Run(Frame& frame, Values& values, const Node* node, uint32_t slice, bool by_slice, Extent addends, bool is_signed)
      : ir_(frame.ir), type_(frame.scalar_type(node->type)), is_signed_(is_signed) {
    const Shape& shape = frame.shapes[node];
    const uint32_t first_lane = slice * frame.slice_width;
    Extent extent;
    for (uint32_t lane = 0; lane < (by_slice ? frame.slice_width : frame.width); ++lane) {
      extent.cover(sign_extend(shape.offset(first_lane + lane) - shape.offset(first_lane), node->type));
    }
    least = ir_.CreateAdd(values.first(node, slice), llvm::ConstantInt::getSigned(type_, extent.low + addends.low));
    span = extent.high + addends.high - extent.low - addends.low;
  }

  Value* least;
  int64_t span;

  Value* greatest() { return ir_.CreateAdd(least, llvm::ConstantInt::get(type_, span)); }

  Value* is_below(Value* bound, bool strictly) {
    if (span == 0) return less(least, bound, strictly);
    Value* wide_greatest = ir_.CreateAdd(wide(least), llvm::ConstantInt::get(type_->getExtendedType(), span));
    return less(wide_greatest, wide(bound), strictly);
  }

  Value* is_above(Value* bound, bool strictly) { return ir_.CreateAnd(less(bound, least, strictly), does_not_wrap()); }

  Value* does_not_wrap() {
    const uint32_t bits = type_->getIntegerBitWidth();
    return is_below(ir_.getInt(is_signed_ ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits)),
                    false);
  }

 private:
  Value* wide(Value* value) { return ir_.CreateIntCast(value, type_->getExtendedType(), is_signed_); }

  Value* less(Value* a, Value* b, bool strictly) {
    if (is_signed_) return strictly ? ir_.CreateICmpSLT(a, b) : ir_.CreateICmpSLE(a, b);
    return strictly ? ir_.CreateICmpULT(a, b) : ir_.CreateICmpULE(a, b);
  }

  llvm::IRBuilder<>& ir_;
  llvm::Type* type_;
  bool is_signed_;
};

// Comparisons of one value with one bound become one, whatever constants are added to it.
class Conjunction {
 public:
  Conjunction(Frame& frame, Values& values) : frame_(frame), values_(values), result_(frame.ir.getTrue()) {}

  void add(const Node* condition) {
    const Shape& shape = frame_.shapes[condition];
    if (!seen_.insert(condition).second) return;
    if (shape.is_known(Type::boolean)) return require(frame_.ir.getInt1(shape.low_bits != 0 && shape.offsets.empty()));
    if (condition->op == Op::bit_and) {
      for (const Node* operand : condition->operands) add(operand);
    } else if (add_comparison(*condition)) {
      return;
    } else if (shape.has_base()) {
      require(values_.guard(condition));
      for (uint32_t slice = 0; slice < values_.part_count(shape, Type::boolean); ++slice) {
        require(values_.first(condition, slice));
      }
    } else {
      require(frame_.all(values_.slices(condition)));
    }
  }

  Value* finish() {
    for (const auto& [key, addends] : comparisons_) {
      const auto [value, bound, op, is_upper_bound] = key;
      require(frame_.both(values_.guard(value), values_.guard(bound)));
      const bool by_slice = std::max(frame_.shapes[value].level, frame_.shapes[bound].level) == Level::slice;
      const bool strictly = static_cast<Op>(op) == Op::ult || static_cast<Op>(op) == Op::slt;
      for (uint32_t slice = 0; slice < (by_slice ? frame_.slice_count : 1); ++slice) {
        Run run(frame_, values_, value, slice, by_slice, addends, is_signed_op(static_cast<Op>(op)));
        Value* limit = values_.first(bound, slice);
        require(is_upper_bound != 0 ? run.is_below(limit, strictly) : run.is_above(limit, strictly));
      }
    }
    return result_;
  }

 private:
  void require(Value* condition) { result_ = frame_.both(result_, condition); }

  bool add_comparison(const Node& comparison) {
    if (comparison.op < Op::ult || comparison.op > Op::sle) return false;
    const bool is_upper_bound = frame_.shapes[comparison.operands[1]].offsets.empty();
    const Node* value = comparison.operands[is_upper_bound ? 0 : 1];
    const Node* bound = comparison.operands[is_upper_bound ? 1 : 0];
    const auto is_near_first = [&](uint64_t offset) { return is_near(offset, value->type); };
    if (!frame_.shapes[value].has_base() || !llvm::all_of(frame_.shapes[value].offsets, is_near_first)) return false;
    if (!frame_.shapes[bound].has_base() || !frame_.shapes[bound].offsets.empty()) return false;
    if (bit_width(value->type) < 32) return false;

    int64_t addend = 0;
    if (value->op == Op::add && value->operands[1]->is_constant() && is_near_first(value->operands[1]->immediate)) {
      addend = sign_extend(value->operands[1]->immediate, value->type);
      value = value->operands[0];
    }
    comparisons_[{value, bound, static_cast<uint32_t>(comparison.op), is_upper_bound}].cover(addend);
    return true;
  }

  Frame& frame_;
  Values& values_;
  Value* result_;
  llvm::SmallPtrSet<const Node*, 8> seen_;
  llvm::MapVector<std::tuple<const Node*, const Node*, uint32_t, uint32_t>, Extent> comparisons_;
};

Value* test_run(Frame& frame, const Node& node, Run& run, Value* other) {
  llvm::IRBuilder<>& ir = frame.ir;
  switch (node.op) {
    case Op::zext:
    case Op::sext: return run.does_not_wrap();
    case Op::umin:
    case Op::smin: return run.is_below(other, false);
    case Op::umax:
    case Op::smax: return run.is_above(other, false);
    case Op::mul: return ir.CreateICmpEQ(other, llvm::ConstantInt::get(other->getType(), 1));
    case Op::bit_and: {
      Value* is_low_mask =
          ir.CreateIsNull(ir.CreateAnd(other, ir.CreateAdd(other, llvm::ConstantInt::get(other->getType(), 1))));
      run.least = ir.CreateAnd(run.least, other);
      return ir.CreateAnd(is_low_mask, run.is_below(other, false));
    }
    case Op::lshr:
    case Op::ashr: {
      Value* low = emit_arithmetic(frame, node, {run.least, other});
      return ir.CreateAnd(run.does_not_wrap(),
                          ir.CreateICmpEQ(low, emit_arithmetic(frame, node, {run.greatest(), other})));
    }
    case Op::udiv:
    case Op::sdiv:
    case Op::urem:
    case Op::srem: {
      Value* is_plain = run.does_not_wrap();
      if (is_signed_op(node.op)) is_plain = ir.CreateAnd(is_plain, ir.CreateIsNotNeg(ir.CreateOr(run.least, other)));
      const Node remainder = {
          .op = is_signed_op(node.op) ? Op::srem : Op::urem, .type = node.type, .operands = node.operands};
      run.least = emit_arithmetic(frame, remainder, {run.least, other});
      return ir.CreateAnd(is_plain, run.is_below(other, true));
    }
    default: LW_UNREACHABLE();
  }
}

}  // namespace

Value* test_all_true(Frame& frame, Values& values, llvm::ArrayRef<const Node*> conditions) {
  Conjunction conjunction(frame, values);
  for (const Node* condition : conditions) conjunction.add(condition);
  return conjunction.finish();
}

Value* test_guess(Frame& frame, Values& values, const Node& node) {
  const bool by_slice = frame.shapes[&node].level == Level::slice;
  const auto is_flat = [&](const Node* operand) {
    const Shape& shape = frame.shapes[operand];
    for (uint32_t lane = 0; lane < frame.width; ++lane) {
      if (shape.offset(lane) != shape.offset(by_slice ? lane - lane % frame.slice_width : 0)) return false;
    }
    return true;
  };
  const bool is_first = !is_flat(node.operands.front());
  const Node* shaped = is_first ? node.operands.front() : node.operands.back();
  const Node* other = is_first ? node.operands.back() : node.operands.front();

  const Shape& result = frame.shapes[&node];
  const Shape& operand = frame.shapes[shaped];
  std::vector<uint64_t> offsets;
  for (uint32_t lane = 0; lane < frame.width; ++lane) {
    const uint32_t first = by_slice ? lane - lane % frame.slice_width : 0;
    offsets.push_back((operand.offset(lane) - operand.offset(first)) & all_ones(shaped->type));
  }
  const std::optional<uint64_t> block = block_of(node);
  const bool spans_blocks = block && (node.op == Op::bit_and ? result.offsets != offsets : !result.offsets.empty());

  Value* holds = frame.ir.getTrue();
  for (uint32_t slice = 0; slice < (by_slice ? frame.slice_count : 1); ++slice) {
    Run run(frame, values, shaped, slice, by_slice, {0, 0}, is_signed_op(node.op));
    if (spans_blocks) {
      Value* stray = frame.ir.CreateAnd(values.first(shaped, slice), lane::bits_that_must_be_clear(*block, offsets));
      holds = frame.both(holds, frame.both(run.does_not_wrap(), frame.ir.CreateIsNull(stray)));
    } else {
      holds = frame.both(holds, test_run(frame, node, run, values.first(other, slice)));
    }
  }
  return holds;
}

}  // namespace lanewise::cpu::codegen
