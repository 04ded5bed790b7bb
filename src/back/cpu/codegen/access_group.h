// What the code for loads and for stores needs to know of a group of them.
#pragma once

#include "back/cpu/codegen/regions.h"
#include "back/cpu/codegen/window.h"

namespace lanewise::cpu::codegen {

// What to expect of the lanes' addresses when they are not where a window has them.
enum class Spread : uint8_t {
  rare,    // it happens only at edges, so the code for it should be short
  nearby,  // computed from the lane's place, and so perhaps within a register or two
  anywhere,
};

class AccessGroup {
 public:
  AccessGroup(Frame& frame, Values& values, Regions& regions, llvm::ArrayRef<Node*> accesses);

  size_t size() const { return group_.size(); }
  // Whether all lanes of a slice have one address, and are valid or not together.
  bool has_one_address(const Node* access) const;

 protected:
  llvm::Value* to_memory(llvm::Value* value, Type type);
  llvm::Value* from_memory(llvm::Value* value, Type type);
  void remark(Form form);
  // For the path through the windows.
  void remark_on_windows();
  Slices taking_part(const Node* access) { return frame_.masked(values_.slices(access->operands[Access::valid])); }

  // Of the byte at `distance` from the offset of the slice's first lane. Some lane must be valid there.
  llvm::Value* address(uint32_t slice, int64_t distance);
  // For a group with one address: its own if the access is valid, and otherwise one in `stand_in`.
  llvm::Value* scalar_address(size_t index, uint32_t slice, llvm::Value* stand_in);
  // For private memory at one offset, likewise.
  llvm::Value* private_row(const Node* access, uint32_t slice, llvm::Value* stand_in);
  // For private memory, if the access can reach only a few elements. It gets each, and the lanes that are at it.
  using VisitRow = llvm::function_ref<void(uint32_t slice, llvm::Value* row, llvm::Value* flags)>;
  bool for_each_private_row(const Node* access, VisitRow visit);

  // Fills `windows_` and says so, if the lanes lie at known distances.
  bool plan_windows();
  llvm::Value* windows_hold();
  Odds odds() const { return frame_.shapes[offset_].is_certain() ? Odds::nearly_always : Odds::likely; }
  llvm::Value* window_address(uint32_t slice);
  // Whether a contiguous access with a mask serves where the windows do not hold.
  bool is_masked_row() const;
  llvm::Value* row_address(const Node* access, uint32_t slice);

  Spread spread() const;
  // The first access in memory.
  const Node* lowest() const;
  // For instructions that gather and scatter.
  llvm::Value* lane_pointers(uint32_t slice, llvm::Value* offsets);
  // Runs `by_records` with the first byte of each lane's fields, slice by slice, if those are valid or not together.
  // A lane that takes no part points into `stand_in`.
  Slices records_or(llvm::Value* stand_in,
                    llvm::function_ref<Slices(uint32_t slice, const Slices& pointers)> by_records,
                    llvm::function_ref<Slices()> otherwise);
  // Calls `body` for each lane and each access, with the address or one in `stand_in`. Takes spill arrays 0 and 1.
  void lane_by_lane(llvm::Value* stand_in,
                    llvm::function_ref<void(size_t index, llvm::Value* lane, llvm::Value* address)> body);

  Frame& frame_;
  llvm::IRBuilder<>& ir_;
  Values& values_;
  Regions& regions_;
  llvm::ArrayRef<Node*> group_;
  const Node& lead_;
  const Node* offset_;
  Space space_;
  llvm::Type* element_;
  llvm::VectorType* vector_;
  int64_t least_ = 0;  // of the displacements
  Fields fields_;
  llvm::SmallVector<const Node*, 8> conditions_;
  std::vector<Window> windows_;  // one for each slice, or none
};

}  // namespace lanewise::cpu::codegen
