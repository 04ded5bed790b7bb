// Numbers of one type in a grid, as data files hold them.
#pragma once

#include <cstddef>

#include <lanewise/spirv/layout.h>

namespace lanewise::job {

// Lengths, the outermost first unless a comment says otherwise.
using Shape = std::vector<uint64_t>;

// The product of the lengths. Saturates rather than wraps.
uint64_t count_of(const Shape& shape);

// Little-endian and with no gaps; the last index varies fastest.
struct Array {
  spirv::ScalarType type;
  Shape shape;
  std::vector<std::byte> bytes;

  uint64_t count() const { return bytes.size() / (type.bits / 8); }
  uint64_t bits_at(uint64_t index) const;
  void set_bits_at(uint64_t index, uint64_t bits);
};

// Zeroed.
Array make_array(spirv::ScalarType type, Shape shape);

// The value at `index` as another type. A float is rounded to nearest; an integer must be exact.
// A value that the type cannot hold is an error, with no location.
Result<uint64_t> value_as(spirv::ScalarType type, const Array& array, uint64_t index);

}  // namespace lanewise::job
