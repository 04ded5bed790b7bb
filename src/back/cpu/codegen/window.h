// Accesses whose lanes lie at known distances, close enough for wide loads or stores and shuffles.
#pragma once

#include <optional>

#include "back/cpu/codegen/frame.h"

namespace lanewise::cpu::codegen {

// The elements that one slice of a group of accesses touches. It is cut into chunks, each as long as a slice.
class Window {
 public:
  // Nothing if the lanes are too far apart to gain from it.
  static std::optional<Window> plan(const Shape& offset, uint32_t first_lane, uint32_t lanes,
                                    llvm::ArrayRef<int64_t> displacements, uint32_t element_bytes);

  // In bytes from the offset of the slice's first lane.
  int64_t start() const { return start_; }
  bool is_contiguous() const { return stride_ == 1; }
  // Whether two lanes share an element, other than one after the other in contiguous accesses.
  bool has_overlap() const;
  bool has_gaps() const;

  // One vector for each access. Reads nothing outside the window.
  Slices load(llvm::IRBuilder<>& ir, llvm::Value* pointer, llvm::VectorType* type) const;

  struct Chunk {
    int64_t offset = 0;  // in bytes
    llvm::Value* data = nullptr;
    llvm::Value* mask = nullptr;
  };
  // What to store, given a vector for each access and the flags of the lanes that take part.
  std::vector<Chunk> arrange(llvm::IRBuilder<>& ir, llvm::ArrayRef<llvm::Value*> data, llvm::Value* flags) const;

 private:
  using Positions = llvm::SmallVector<int, 16>;

  uint32_t chunk_count() const { return (length_ + lanes_ - 1) / lanes_; }
  bool is_transposition() const;
  llvm::Value* load_chunk(llvm::IRBuilder<>& ir, llvm::Value* pointer, llvm::VectorType* type, uint32_t index) const;
  // For each element, the lane that has it, counted through all the accesses; -1 in a gap.
  Positions sources() const;

  std::vector<Positions> positions_;  // by access and lane, in elements
  int64_t start_ = 0;
  uint32_t lanes_ = 0;
  uint32_t element_bytes_ = 0;
  uint32_t length_ = 0;
  uint32_t stride_ = 0;  // 0 if there is no one stride
};

// Elements of the vectors laid end to end, by a chain of shuffles of two. An index of -1 gives anything.
llvm::Value* pick(llvm::IRBuilder<>& ir, llvm::ArrayRef<llvm::Value*> vectors, llvm::ArrayRef<int> indices);

}  // namespace lanewise::cpu::codegen
