// Moving elements between the lanes of vectors.
#pragma once

#include "back/cpu/codegen/frame.h"

namespace lanewise::cpu::codegen {

uint32_t length_of(const llvm::Value* vector);

// Elements of the vectors laid end to end, by a chain of shuffles of two. An index of -1 gives anything.
llvm::Value* pick(llvm::IRBuilder<>& ir, llvm::ArrayRef<llvm::Value*> vectors, llvm::ArrayRef<int> indices);
// `count` elements from `first` on, in a vector of `length`.
llvm::Value* part_of(llvm::IRBuilder<>& ir, llvm::Value* vector, uint32_t first, uint32_t count, uint32_t length);

// From n vectors of records with n fields to one vector for each field, and back, in log n rounds of n shuffles.
// Each `block` lanes of the vectors are transposed by themselves.
Slices split_fields(llvm::IRBuilder<>& ir, Slices vectors, uint32_t block);
Slices merge_fields(llvm::IRBuilder<>& ir, Slices vectors, uint32_t block);

// The most words that a table in registers can have and still be faster than a gather. It may be 0.
uint32_t longest_table(const Frame& frame);
// Words of the slices laid end to end, by indices that are known only at run time. Indices count modulo a length that
// is a power of two; with another, one past the end gives anything.
llvm::Value* look_up(Frame& frame, llvm::ArrayRef<llvm::Value*> table, llvm::Value* indices);

// A field of fewer than 32 bits is carried in the low bits of a word, with anything above it.
// This brings it there from the given byte of each lane's word.
llvm::Value* shift_down_bytes(llvm::IRBuilder<>& ir, llvm::Value* words, llvm::ArrayRef<uint32_t> bytes);

}  // namespace lanewise::cpu::codegen
