#include "back/cpu/codegen/shuffles.h"

#include <bit>

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

// The same shuffle of two vectors in each block. `source` counts through a block of the first, then of the second.
Value* shuffle_blocks(llvm::IRBuilder<>& ir, Value* a, Value* b, uint32_t block,
                      llvm::function_ref<uint32_t(uint32_t)> source) {
  const uint32_t lanes = length_of(a);
  llvm::SmallVector<int, 16> picks;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    const uint32_t from = source(lane % block);
    picks.push_back(static_cast<int>(from / block * lanes + lane / block * block + from % block));
  }
  return ir.CreateShuffleVector(a, b, picks);
}

}  // namespace

uint32_t length_of(const Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

Value* pick(llvm::IRBuilder<>& ir, llvm::ArrayRef<Value*> vectors, llvm::ArrayRef<int> indices) {
  const int lanes = static_cast<int>(length_of(vectors[0]));
  Value* result = nullptr;
  llvm::SmallVector<int, 16> picks(indices.size(), -1);
  bool is_in_place = false;
  for (int source = 0; source < std::ssize(vectors); ++source) {
    const auto is_here = [&](int index) { return index >= 0 && index / lanes == source; };
    if (llvm::none_of(indices, is_here)) continue;
    for (int lane = 0; lane < std::ssize(indices); ++lane) {
      if (is_in_place && picks[lane] >= 0) picks[lane] = lane;
      if (is_here(indices[lane])) picks[lane] = indices[lane] % lanes + (result != nullptr ? lanes : 0);
    }
    is_in_place = result != nullptr;
    result = is_in_place ? ir.CreateShuffleVector(result, vectors[source], picks) : vectors[source];
  }
  return is_in_place ? result : ir.CreateShuffleVector(result, picks);
}

Value* part_of(llvm::IRBuilder<>& ir, Value* vector, uint32_t first, uint32_t count, uint32_t length) {
  if (count == length && length == length_of(vector)) return vector;
  return ir.CreateShuffleVector(vector, llvm::createSequentialMask(first, count, length - count));
}

Slices split_fields(llvm::IRBuilder<>& ir, Slices vectors, uint32_t block) {
  const size_t half = vectors.size() / 2;
  for (size_t round = 1; round <= half; round *= 2) {
    Slices next(vectors.size());
    for (size_t pair = 0; pair < half; ++pair) {
      for (uint32_t parity = 0; parity < 2; ++parity) {
        next[parity * half + pair] = shuffle_blocks(ir, vectors[2 * pair], vectors[2 * pair + 1], block,
                                                    [&](uint32_t lane) { return 2 * lane + parity; });
      }
    }
    vectors = std::move(next);
  }
  return vectors;
}

Slices merge_fields(llvm::IRBuilder<>& ir, Slices vectors, uint32_t block) {
  const size_t half = vectors.size() / 2;
  for (size_t round = 1; round <= half; round *= 2) {
    Slices next;
    for (size_t pair = 0; pair < half; ++pair) {
      for (const uint32_t first : {0U, block / 2}) {
        next.push_back(shuffle_blocks(ir, vectors[pair], vectors[half + pair], block,
                                      [&](uint32_t lane) { return lane % 2 * block + first + lane / 2; }));
      }
    }
    vectors = std::move(next);
  }
  return vectors;
}

uint32_t longest_table(const Frame& frame) {
  if (!frame.machine.has_gather || frame.slice_width < 8) return 0;
  return frame.slice_width * (frame.machine.has_masks ? 8 : 4);
}

Value* look_up(Frame& frame, llvm::ArrayRef<Value*> table, Value* indices) {
  namespace Intrinsic = llvm::Intrinsic;
  llvm::IRBuilder<>& ir = frame.ir;
  const bool is_wide = frame.slice_width == 16;
  if (table.size() == 1) {
    return ir.CreateIntrinsic(is_wide ? Intrinsic::x86_avx512_permvar_si_512 : Intrinsic::x86_avx2_permd, {},
                              {table[0], indices});
  }
  if (table.size() == 2 && frame.machine.has_masks) {
    return ir.CreateIntrinsic(is_wide ? Intrinsic::x86_avx512_vpermi2var_d_512 : Intrinsic::x86_avx512_vpermi2var_d_256,
                              {}, {table[0], indices, table[1]});
  }
  const auto half = static_cast<uint32_t>(std::bit_ceil(table.size()) / 2);
  Value* low = look_up(frame, table.take_front(half), indices);
  Value* high = look_up(frame, table.drop_front(half), indices);
  Value* is_high = ir.CreateIsNeg(ir.CreateShl(indices, std::countl_zero(half * frame.slice_width)));
  return ir.CreateSelect(is_high, high, low);
}

Value* shift_down_bytes(llvm::IRBuilder<>& ir, Value* words, llvm::ArrayRef<uint32_t> bytes) {
  if (llvm::all_of(bytes, [](uint32_t byte) { return byte == 0; })) return words;
  llvm::SmallVector<uint32_t, 16> counts;
  for (uint32_t lane = 0; lane < length_of(words); ++lane) counts.push_back(8 * bytes[lane % bytes.size()]);
  return ir.CreateLShr(words, llvm::ConstantDataVector::get(ir.getContext(), counts));
}

}  // namespace lanewise::cpu::codegen
