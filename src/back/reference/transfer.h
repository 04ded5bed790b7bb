// What loads, stores and atomics share: finding the bytes, and telling the journal.
#pragma once

#include <cstring>

#include "back/reference/decoder.h"

namespace lanewise::reference {

Transfer transfer_of(Decoder& decoder, const Pointee& target);

// By lane. An access is whole or nothing, so each is null unless every element is in range.
using Places = std::array<std::byte*, most_lanes>;

// For the pointer that is the first operand.
void find_places(Context& context, const Operation& op, Places& places);

// Cells and memory are both little-endian.
inline Cell read_bytes(const std::byte* place, size_t size) {
  Cell cell = 0;
  std::memcpy(&cell, place, size);
  return cell;
}

inline void write_bytes(std::byte* place, size_t size, Cell cell) { std::memcpy(place, &cell, size); }

}  // namespace lanewise::reference
