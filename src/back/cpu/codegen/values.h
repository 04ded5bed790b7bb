// What each lane IR value has become. One with a shape is held as scalars, and is widened where a vector is needed.
#pragma once

#include "back/cpu/codegen/frame.h"

namespace lanewise::cpu::codegen {

// Memory for a value of one shape: a variable or scratch for each of its scalars or slices.
struct Storage {
  Shape shape;
  Type type = Type::none;
  Slices places;
};

class Values {
 public:
  explicit Values(Frame& frame) : frame_(frame), entries_(frame.kernel) {}

  // The value in the first lane of a slice. For a node with a guessed shape, it is good only where the guess holds.
  llvm::Value* first(const Node* node, uint32_t slice = 0);
  // A scalar that tells whether the node's shape holds.
  llvm::Value* guard(const Node* node);
  llvm::Value* slice(const Node* node, uint32_t index);
  Slices slices(const Node* node);

  // Scalars if the node has a base, one for each group of its level, and otherwise slices.
  void define(const Node* node, Slices parts) { entries_[node].parts = std::move(parts); }
  void define_pure(const Node& node);

  uint32_t part_count(const Shape& shape, Type type) const;
  llvm::Type* part_type(const Shape& shape, Type type) const;
  Storage variables_for(const Node* node);
  void read(const Node* node, const Storage& storage);
  // With `active_only`, other lanes keep what they held.
  void write(const Storage& storage, const Node* node, bool active_only = false);
  void clear(const Storage& storage);

 private:
  struct Entry {
    Slices parts;
    llvm::Value* guard = nullptr;
    // For a value whose vector may only be needed on a slow path: it is made in each block that asks for it.
    uint32_t deferred_cost = 0;
    Slices vectors;
    const llvm::BasicBlock* vectors_block = nullptr;
  };

  llvm::Constant* constant(const Node* node, uint32_t lane);
  llvm::Value* widen(const Node* node, uint32_t index);
  llvm::Value* compute_slice(const Node& node, uint32_t index);
  uint32_t cost_to_defer(const Node& node) const;

  Frame& frame_;
  lane::NodeMap<Entry> entries_;
};

}  // namespace lanewise::cpu::codegen
