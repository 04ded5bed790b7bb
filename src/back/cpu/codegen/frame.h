// The function that is being made: its types, blocks, memory and the present mask.
#pragma once

#include <map>

#include <llvm/IR/IRBuilder.h>

#include "back/cpu/codegen/remarks.h"
#include "back/cpu/machine.h"
#include "back/cpu/opt/shapes.h"

namespace lanewise::cpu::codegen {

using lane::Access;
using lane::Level;
using lane::Node;
using lane::Nodes;
using lane::Op;
using lane::Shape;
using lane::Space;
using lane::Type;

// One vector, or one scalar, for each slice of the batch.
using Slices = llvm::SmallVector<llvm::Value*, 4>;

enum class Odds : uint8_t { even, likely, nearly_always };

class Frame {
 public:
  Frame(const lane::Kernel& lane_kernel, const Machine& target, llvm::Function& function)
      : Frame(lane_kernel, target, function, nullptr) {}

  const lane::Kernel& kernel;
  const Machine& machine;
  const lane::Shapes shapes;
  const uint32_t slice_width;
  const uint32_t slice_count;
  const uint32_t width;
  llvm::IRBuilder<> ir;

  Slices mask;  // the active lanes, of which there is at least one; empty if they are known to be all
  llvm::Value* batch = nullptr;
  std::array<llvm::Value*, lane::last_tile_in_run + 1> tile = {};
  Remarks* remarks = nullptr;

  // The first remark on a node stands, as its fast path comes before its slow ones.
  void remark(const Node& node, Form form, bool is_guessed = false) {
    if (remarks != nullptr) remarks->try_emplace(&node, Remark{form, is_guessed});
  }

  llvm::Type* scalar_type(Type type);
  // A vector of booleans is held as "flags": predicate bits where the CPU has them, and otherwise as whole words,
  // which LLVM would narrow and widen again between blocks.
  llvm::Type* slice_type(Type type);
  llvm::VectorType* vector_of(llvm::Type* element) const { return llvm::FixedVectorType::get(element, slice_width); }
  llvm::Value* to_flags(llvm::Value* bits);
  llvm::Value* to_bits(llvm::Value* flags);
  llvm::Value* splat(llvm::Value* scalar);
  llvm::Value* blend(llvm::Value* flags, llvm::Value* a, llvm::Value* b);

  template <typename Make>
  Slices each_slice(const Make& make) {
    Slices slices;
    for (uint32_t slice = 0; slice < slice_count; ++slice) slices.push_back(make(slice));
    return slices;
  }

  llvm::Value* mask_of(uint32_t slice);
  Slices active() {
    return each_slice([&](uint32_t slice) { return mask_of(slice); });
  }
  // The active lanes among `flags`.
  Slices masked(const Slices& flags);
  llvm::Value* any(const Slices& flags);
  llvm::Value* all(const Slices& flags);
  llvm::Value* lane_bits(const Slices& flags);  // an i64
  // For scalar booleans, without leaving a trace of constants.
  llvm::Value* both(llvm::Value* a, llvm::Value* b);

  llvm::BasicBlock* new_block();
  bool is_open() const { return ir.GetInsertBlock()->getTerminator() == nullptr; }
  void branch(llvm::Value* condition, llvm::BasicBlock* if_true, llvm::BasicBlock* if_false, Odds odds = Odds::even);
  // Runs one of two ways to get the same values.
  Slices either(llvm::Value* condition, Odds odds, llvm::function_ref<Slices()> if_true,
                llvm::function_ref<Slices()> if_false);
  void when(llvm::Value* condition, Odds odds, llvm::function_ref<void()> body) {
    either(condition, odds, [&] { return body(), Slices(); }, [] { return Slices(); });
  }
  // Counts an i32 from 0 to below `count`, which is not 0.
  void repeat(llvm::Value* count, llvm::function_ref<void(llvm::Value*)> body);
  // Visits the lanes of `flags` in rising order.
  void for_each_lane(const Slices& flags, llvm::function_ref<void(llvm::Value*)> body);
  void return_if_stopped();
  // Lets `fill` put the code of another kernel of the same placement here, with all its lanes active.
  void nest(const lane::Kernel& other, llvm::function_ref<void(Frame&)> fill);

  llvm::Value* variable(llvm::Type* type);
  // A few arrays of one element for each lane, for use within one operation.
  llvm::Value* spill(uint32_t which, const Slices& slices);
  Slices reload(llvm::Value* array, llvm::Type* element);

  llvm::Value* at(llvm::Value* pointer, llvm::Value* unsigned_offset);
  llvm::Value* at(llvm::Value* pointer, int64_t offset);
  llvm::Value* argument(llvm::Type* type, size_t offset);
  // Scratch memory. A vector may reach from any of it into the padding at the end.
  llvm::Value* reserve(uint64_t bytes);
  uint64_t scratch_bytes() const;
  llvm::Value* constant_data(std::string_view bytes);

 private:
  Frame(const lane::Kernel& lane_kernel, const Machine& target, llvm::Function& function, const Frame* outer);

  llvm::Function& function_;
  llvm::IRBuilder<> entry_;
  llvm::BasicBlock* stopped_ = nullptr;
  std::map<uint32_t, llvm::Value*> spills_;
  uint64_t reserved_ = 0;
};

}  // namespace lanewise::cpu::codegen
