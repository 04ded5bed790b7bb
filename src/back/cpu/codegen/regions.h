// Where each region lies, and where a lane's access falls in it.
#pragma once

#include "back/cpu/codegen/values.h"

namespace lanewise::cpu::codegen {

class Regions {
 public:
  // As much as a group of accesses can span.
  static constexpr uint32_t stand_in_bytes = 1024;

  Regions(Frame& frame, Values& values);

  // Whether private memory must outlive a phase, so that each batch has its own.
  bool has_phases() const { return has_phases_; }
  // All of it if there are phases, and otherwise the one copy.
  void clear_private_memory();

  // Whether all lanes of a slice use one block of memory.
  bool has_base(const Node& access) const;
  llvm::Value* base(const Node& access, uint32_t slice);
  // In bytes, as an i32; null if that would take a search.
  llvm::Value* size(const Node& access);
  // In bytes from the base, as unsigned 32-bit numbers.
  Slices offsets(const Node& access);
  // Calls `body` with each lane of `flags` and its address. Takes the frame's spill arrays 0 and 1.
  void for_each_address(const Node& access, const Slices& flags,
                        llvm::function_ref<void(llvm::Value* lane, llvm::Value* address)> body);
  void for_each_offset(const Node& access, const Slices& flags,
                       llvm::function_ref<void(llvm::Value* lane, llvm::Value* base, llvm::Value* offset)> body);

  // What an access that is not valid can read or write instead.
  llvm::Value* zeros();
  llvm::Value* sink();

 private:
  llvm::Value* slot_base(llvm::Value* slot);
  uint64_t private_bytes(const lane::Region& region) const;

  Frame& frame_;
  Values& values_;
  bool has_phases_ = false;
  std::map<lane::RegionId, llvm::Value*> starts_;
  llvm::Value* shared_ = nullptr;
  llvm::Value* private_ = nullptr;
  uint64_t private_size_ = 0;
  std::map<lane::RegionId, uint64_t> private_offsets_;
  std::map<uint64_t, llvm::Value*> slot_bases_;
  llvm::Value* zeros_ = nullptr;
  llvm::Value* sink_ = nullptr;
};

}  // namespace lanewise::cpu::codegen
