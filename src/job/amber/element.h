// Where the values of a job's data type lie in memory, and what its numbers mean there.
#pragma once

#include <lanewise/spirv/layout.h>

#include "amber/script.h"
#include "runtime/format.h"

namespace lanewise::job {

struct ValuePlace {
  uint64_t offset = 0;
  spirv::ScalarType type;

  uint32_t bytes() const { return type.bits / 8; }
  bool operator==(const ValuePlace&) const = default;
};

// One element of a buffer. A format's fields are its channels as stored, in the order of memory: 255 and not 1.0
// for R8_UNORM. A packed format is one unsigned number.
struct ElementLayout {
  std::vector<ValuePlace> fields;  // by rising offset, and at least one
  uint64_t stride = 0;
  std::optional<Format> format;  // none for a matrix or a struct

  // The values of a buffer are numbered through all its elements.
  ValuePlace value(uint64_t index) const;
  // The value that has the byte at `offset`, unless that is padding.
  std::optional<uint64_t> value_holding(uint64_t offset) const;
};

Result<ElementLayout> lay_out(const amber::Script& script, const amber::Buffer& buffer);

spirv::ScalarType scalar_type_of(amber::Scalar scalar);

// Rounds to nearest, but a half toward zero: Amber does, and the tolerances of published jobs depend on it.
uint64_t bits_of_real(double value, spirv::ScalarType type);

// An integer may be spelled signed or unsigned whatever its type, so that -1 and 0xFFFFFFFF are the same 32 bits.
// `source` is the text that the number is from.
Result<uint64_t> bits_of(const amber::Number& number, spirv::ScalarType type,
                         const std::shared_ptr<const Source>& source);

}  // namespace lanewise::job
