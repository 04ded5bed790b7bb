// Accesses whose lanes lie at known distances from one another.
#pragma once

#include <optional>

#include "back/cpu/codegen/records.h"

namespace lanewise::cpu::codegen {

// No slot reaches the last 2^20 offsets, so lanes that are closer than this to a valid one do not wrap around.
constexpr int64_t wrap_margin = 1 << 19;

// The bytes from the first to the last that one slice of a group of accesses touches. They are moved in chunks, each
// a vector, with shuffles between the chunks and the lanes; or, where that costs less, as a record for each lane.
class Window {
 public:
  static std::optional<Window> plan(const Shape& offset, uint32_t first_lane, uint32_t lanes, const Fields& fields);

  // In bytes from the first field of the slice's first lane.
  int64_t start() const { return start_; }
  bool is_contiguous() const { return stride_ == fields_.bytes; }

  // One vector for each field, which is of words if the fields are narrower and not contiguous.
  // Reads nothing outside the window.
  Slices load(Frame& frame, llvm::Value* pointer) const;

  // Writes a vector under its flags.
  using StoreVector = llvm::function_ref<void(llvm::Value* pointer, llvm::Value* vector, llvm::Value* flags)>;
  // Whether store_chunks serves. Otherwise store_records writes for all lanes, whatever their flags.
  bool stores_chunks(const Machine& machine, bool may_have_gaps) const;
  void store_chunks(Frame& frame, llvm::Value* pointer, llvm::ArrayRef<llvm::Value*> data, llvm::Value* flags,
                    StoreVector store_vector) const;
  void store_records(Frame& frame, llvm::Value* pointer, llvm::ArrayRef<llvm::Value*> data) const;

 private:
  using Picks = llvm::SmallVector<int, 16>;
  // Chunks to load, which may overlap and need not cover gaps. A unit is an element of a chunk, and holds whole fields.
  struct Cover {
    uint32_t unit_bytes = 0;
    uint32_t units = 0;
    llvm::SmallVector<uint32_t, 8> starts;

    uint32_t chunk_with(uint32_t byte) const;
  };

  uint32_t lanes() const { return lane_starts_.size(); }
  // How many units a lane has, if the window is a matrix of them that log n rounds of shuffles transpose; or else 0.
  uint32_t transposed_units(uint32_t unit_bytes) const;
  Slices lane_pointers(Frame& frame, llvm::Value* pointer) const;

  Cover cover() const;
  // Whether each chunk holds the records of as many lanes, one after the other, so that the chunks can be transposed.
  bool is_matrix(const Cover& cover) const;
  uint32_t cost_to_load(const Cover& cover, const Machine& machine) const;
  Slices load_chunks(Frame& frame, llvm::Value* pointer, const Cover& cover) const;

  // For each chunk to store, by its number: the lane that has each element, counted through all fields, or -1.
  // Nothing if two lanes share an element.
  std::optional<std::map<uint32_t, Picks>> sources() const;
  // The same bytes as fewer, wider fields, if they are narrow and come in whole words.
  std::optional<Window> in_words() const;

  Fields fields_;
  llvm::SmallVector<uint32_t, 16> lane_starts_;  // in bytes from the start
  int64_t start_ = 0;
  uint32_t span_ = 0;
  uint32_t stride_ = 0;  // in bytes; 0 if there is no one stride
};

}  // namespace lanewise::cpu::codegen
