// What the lowering and the optimiser know of the CPU that the code is for.
#pragma once

#include <cstdint>

namespace lanewise::cpu {

constexpr uint32_t cache_line_bytes = 64;

struct Machine {
  uint32_t vector_bits = 128;
  uint32_t vector_registers = 16;
  bool has_fma = false;
  bool has_masks = false;          // predicate registers, with cheap masked loads and stores of any element size
  bool has_half = false;           // converts between halves and floats
  bool has_gather = false;         // and masked loads and stores of 32 and 64 bits
  bool has_root_estimate = false;  // of 1/sqrt, good enough for one Newton step

  uint32_t lanes() const { return vector_bits / 32; }
};

}  // namespace lanewise::cpu
