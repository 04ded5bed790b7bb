// What each kind of atomic does to a value, for code that has the memory to itself and for code that has not.
#pragma once

#include "back/cpu/codegen/frame.h"

namespace lanewise::cpu::codegen {

// Whether updates of this kind can be combined in any order, with one another before the memory.
inline bool can_combine(lane::Atomic kind) { return kind >= lane::Atomic::add && kind <= lane::Atomic::bit_xor; }
// The operand that changes nothing, for a kind that can be combined. The type may be a vector.
llvm::Constant* identity_of(lane::Atomic kind, llvm::Type* type);
// For scalars or vectors.
llvm::Value* updated(llvm::IRBuilder<>& ir, lane::Atomic kind, llvm::Value* old, llvm::Value* value);

struct Update {
  lane::Atomic kind = lane::Atomic::none;
  llvm::Type* type = nullptr;
  llvm::Value* pointer = nullptr;
  llvm::Value* value = nullptr;
  llvm::Value* comparand = nullptr;
};

// Each returns what was there, if the operation does.
llvm::Value* update_alone(llvm::IRBuilder<>& ir, const Update& update);
llvm::Value* update_atomically(llvm::IRBuilder<>& ir, const Update& update);

}  // namespace lanewise::cpu::codegen
