// Where the parts of a block lie, by std140, std430 or the scalar rules.
#pragma once

#include "front/glsl/tree/tree.h"

namespace lanewise::glsl {

// How a value is laid out. With no packing it has no layout at all.
struct Arrangement {
  Packing packing = Packing::none;
  bool is_row_major = false;

  static Arrangement of_block(const Structure& block);
  Arrangement of_member(const Variable& member) const;
  auto operator<=>(const Arrangement&) const = default;
};

class MemoryLayout {
 public:
  struct Extent {
    uint64_t size = 0;  // saturates
    uint32_t alignment = 1;
    uint64_t stride = 0;  // of an array or a matrix
  };

  Extent extent_of(const Type& type, Arrangement arrangement);
  const std::vector<uint64_t>& offsets_of(const Structure& structure, Arrangement arrangement);

  // What a reference to the block is aligned to, and how far it moves when one is added to it.
  static uint32_t reference_alignment(const Structure& block);
  uint64_t reference_stride(const Structure& block);

 private:
  struct Members {
    Extent extent;
    std::vector<uint64_t> offsets;
  };
  const Members& members_of(const Structure& structure, Arrangement arrangement);

  std::map<std::pair<const Structure*, Arrangement>, Members> structures_;
};

}  // namespace lanewise::glsl
