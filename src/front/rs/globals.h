// Where each global lives.
#pragma once

#include <map>

#include "front/rs/tree.h"

namespace lanewise::rs {

struct Globals {
  explicit Globals(const Unit& unit);

  std::map<const Variable*, uint32_t> offsets;  // in the buffer
  uint32_t size = 0;
  std::vector<std::byte> image;  // of the buffer, as far as constants give it
  std::vector<const Variable*> handles;
};

// Whether it needs no memory of its own.
bool is_constant(const Variable& variable);
// Whether it is a pointer that nothing can change, and so stands for its initialiser.
bool is_fixed_pointer(const Variable& variable);
// Its first bytes, where constants give them. The rest are zero.
std::vector<std::byte> image_of(const Variable& variable);

}  // namespace lanewise::rs
