// Accesses whose lanes lie far apart, but where each lane has several fields close together, such as a vec4 at any
// index. Each lane moves its fields in pieces of up to 16 bytes, and the pieces are transposed in registers.
#pragma once

#include "back/cpu/codegen/frame.h"

namespace lanewise::cpu::codegen {

// Where each access of a group lies, in bytes from the first byte of any of them, and how large all are.
struct Fields {
  llvm::SmallVector<uint32_t, 8> starts;
  uint32_t bytes = 0;

  uint32_t span() const { return *llvm::max_element(starts) + bytes; }
};

class Records {
 public:
  static bool can_move(const Fields& fields, uint32_t lanes) { return fields.bytes <= 4 && lanes >= 4; }
  // A piece to load may take in what lies between fields, but nothing outside their span.
  static Records to_load(const Fields& fields);
  static Records to_store(const Fields& fields);

  size_t piece_count() const { return pieces_.size(); }
  // In instructions for a slice, given its pointers.
  uint32_t cost(uint32_t lanes) const;

  // These take a pointer for each lane of a slice. A vector of words comes back for each field.
  Slices load(Frame& frame, llvm::ArrayRef<llvm::Value*> pointers) const;
  void store(Frame& frame, llvm::ArrayRef<llvm::Value*> pointers, llvm::ArrayRef<llvm::Value*> data) const;

 private:
  struct Piece {
    uint32_t start = 0;
    uint32_t bytes = 0;  // 1, 2, 4, 8, 12 or 16

    uint32_t word_count() const { return bytes <= 4 ? 1 : bytes == 8 ? 2 : 4; }
    bool holds(uint32_t byte) const { return byte - start < bytes; }
  };

  explicit Records(Fields fields) : fields_(std::move(fields)) {}

  static Slices load_piece(Frame& frame, llvm::ArrayRef<llvm::Value*> pointers, Piece piece);
  static void store_piece(Frame& frame, llvm::ArrayRef<llvm::Value*> pointers, Piece piece, const Slices& words);

  Fields fields_;
  llvm::SmallVector<Piece, 4> pieces_;
};

}  // namespace lanewise::cpu::codegen
