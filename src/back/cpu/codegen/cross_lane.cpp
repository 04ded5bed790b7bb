#include "back/cpu/codegen/cross_lane.h"

#include "back/cpu/codegen/shuffles.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

// `source` holds numbers, not flags.
Slices shuffle(Frame& frame, Values& values, const Slices& source, const Node* from) {
  llvm::IRBuilder<>& ir = frame.ir;
  const Shape& shape = frame.shapes[from];
  llvm::Type* element = source[0]->getType()->getScalarType();
  const bool is_uniform = frame.shapes.spread(from) <= Level::batch;

  if (shape.is_known(from->type)) {
    const auto lane_for = [&](uint32_t lane) { return (shape.low_bits + shape.offset(lane)) % frame.width; };
    if (is_uniform)
      return {ir.CreateExtractElement(source[lane_for(0) / frame.slice_width], lane_for(0) % frame.slice_width)};
    return frame.each_slice([&](uint32_t slice) {
      llvm::SmallVector<int, 16> picks;
      for (uint32_t lane = slice * frame.slice_width; picks.size() < frame.slice_width; ++lane) {
        picks.push_back(static_cast<int>(lane_for(lane)));
      }
      return pick(ir, source, picks);
    });
  }

  if (!is_uniform && element->getScalarSizeInBits() <= 32 && frame.width <= longest_table(frame)) {
    llvm::Type* bits = frame.vector_of(ir.getIntNTy(element->getScalarSizeInBits()));
    const Slices table = frame.each_slice([&](uint32_t slice) {
      return ir.CreateZExt(ir.CreateBitCast(source[slice], bits), frame.slice_type(Type::i32));
    });
    return frame.each_slice([&](uint32_t slice) {
      return ir.CreateBitCast(ir.CreateTrunc(look_up(frame, table, values.slice(from, slice)), bits),
                              source[0]->getType());
    });
  }

  Value* lanes = frame.spill(0, source);
  const auto fetch = [&](Value* lane) { return ir.CreateLoad(element, ir.CreateGEP(element, lanes, lane)); };
  if (is_uniform) return {fetch(ir.CreateAnd(values.first(from), frame.width - 1))};
  return frame.each_slice([&](uint32_t slice) -> Value* {
    Value* indices = ir.CreateAnd(values.slice(from, slice), frame.width - 1);
    if (frame.machine.has_gather && element->getScalarSizeInBits() >= 32 && frame.slice_width >= 4) {
      return ir.CreateMaskedGather(source[0]->getType(), ir.CreateGEP(element, lanes, indices), llvm::Align(1));
    }
    Value* result = source[0];
    for (uint64_t lane = 0; lane < frame.slice_width; ++lane) {
      result = ir.CreateInsertElement(result, fetch(ir.CreateExtractElement(indices, lane)), lane);
    }
    return result;
  });
}

Slices shuffle(Frame& frame, Values& values, const Node& node) {
  const Node* value = node.operands[0];
  if (frame.shapes.spread(value) <= Level::batch) return {values.first(value)};
  Slices source = values.slices(value);
  if (value->type != Type::boolean) return shuffle(frame, values, source, node.operands[1]);

  for (Value*& slice : source) slice = frame.ir.CreateSExt(slice, frame.slice_type(Type::i32));
  Slices results = shuffle(frame, values, source, node.operands[1]);
  for (Value*& result : results) result = frame.to_flags(frame.ir.CreateIsNeg(result));
  return results;
}

}  // namespace

void emit_cross_lane(Frame& frame, Values& values, const Node& node) {
  if (node.op == Op::shuffle) return values.define(&node, shuffle(frame, values, node));
  if (node.op == Op::ballot)
    return values.define(&node, {frame.lane_bits(frame.masked(values.slices(node.operands[0])))});
  values.define(&node, frame.active());
}

}  // namespace lanewise::cpu::codegen
