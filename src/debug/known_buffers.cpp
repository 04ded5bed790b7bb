#include "debug/known_buffers.h"

namespace lanewise::debug {
namespace {

bool holds(Buffer whole, std::span<const std::byte> part) {
  const uint64_t offset = reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(whole.data());
  return offset < whole.size() && part.size() <= whole.size() - offset;
}

}  // namespace

void KnownBuffers::add(uint64_t launch, const reference::AddressSpace& memory) {
  using enum spv::StorageClass;
  for (uint32_t number = 0; number < memory.regions().size(); ++number) {
    const reference::Region& region = memory.region(number);
    const bool is_buffer =
        region.storage == StorageBuffer || region.storage == Uniform || region.storage == PhysicalStorageBuffer;
    if (is_buffer && !region.bytes.empty() && !place_of(region.bytes)) buffers_[{launch, number}] = region.bytes;
  }
}

std::optional<KnownBuffers::Place> KnownBuffers::place_of(std::span<const std::byte> bytes) const {
  for (const auto& [id, buffer] : buffers_) {
    if (holds(buffer, bytes)) return Place{id, static_cast<uint64_t>(bytes.data() - buffer.data())};
  }
  return std::nullopt;
}

std::span<const std::byte> KnownBuffers::bytes_at(const Place& place, uint64_t size,
                                                  const reference::AddressSpace& memory) const {
  const auto found = buffers_.find(place.buffer);
  if (found == buffers_.end() || place.offset + size > found->second.size()) return {};
  const std::span<const std::byte> bytes = found->second.subspan(place.offset, size);
  const auto has_them = [&](const reference::Region& region) { return holds(region.bytes, bytes); };
  return std::ranges::any_of(memory.regions(), has_them) ? bytes : std::span<const std::byte>();
}

}  // namespace lanewise::debug
