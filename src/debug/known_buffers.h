// Tells buffers apart, whatever a shader calls them and wherever they lie when the program is run again.
#pragma once

#include <map>

#include "back/reference/address_space.h"

namespace lanewise::debug {

// Where the program first binds it.
struct BufferId {
  auto operator<=>(const BufferId&) const = default;

  uint64_t launch = 0;
  uint32_t region = 0;
};

// Of one pass through the program.
class KnownBuffers {
 public:
  void add(uint64_t launch, const reference::AddressSpace& memory);

  struct Place {
    BufferId buffer;
    uint64_t offset = 0;
  };
  std::optional<Place> place_of(std::span<const std::byte> bytes) const;
  // Empty unless that memory holds them.
  std::span<const std::byte> bytes_at(const Place& place, uint64_t size, const reference::AddressSpace& memory) const;

 private:
  std::map<BufferId, Buffer> buffers_;  // some may have been freed, so they are only compared
};

}  // namespace lanewise::debug
