#include "back/vulkan/mirrors.h"

#include <algorithm>

namespace lanewise::vulkan {
namespace {

constexpr uint64_t staging_bytes = 8 << 20;

std::byte* end_of(Buffer memory) { return memory.data() + memory.size(); }
bool holds(Buffer whole, Buffer part) { return whole.data() <= part.data() && end_of(part) <= end_of(whole); }

}  // namespace

void Mirror::note_written(Buffer part) {
  ++edition;
  if (std::ranges::none_of(written, [&](Buffer earlier) { return holds(earlier, part); })) written.push_back(part);
}

void Mirrors::keep(Buffer memory) {
  if (!memory.empty()) by_start_[memory.data()] = {.host = memory, .is_kept = true};
}

void Mirrors::forget(Buffer memory) { by_start_.erase(memory.data()); }

Result<> Mirrors::reclaim(Context* context, Buffer memory, HostAccess access) {
  const auto after = by_start_.upper_bound(memory.data());
  if (after == by_start_.begin() || !holds(std::prev(after)->second.host, memory)) return {};
  Mirror& mirror = std::prev(after)->second;
  if (!mirror.written.empty()) LW_TRY(fetch(*context, mirror));
  mirror.is_stale |= access == HostAccess::write;
  return {};
}

Result<uint64_t> Mirrors::address_of(Context& context, Buffer memory) {
  if (memory.empty()) return uint64_t{0};
  Mirror& mirror = *LW_TRY(mirror_for(context, memory));
  mirror.has_address = true;
  return context.address_of(mirror.copy.buffer.get()) + mirror.offset_of(memory.data());
}

Mirror& Mirrors::holding(Buffer memory) {
  const auto after = by_start_.upper_bound(memory.data());
  LW_ASSERT(after != by_start_.begin() && holds(std::prev(after)->second.host, memory));
  return std::prev(after)->second;
}

Result<Mirror*> Mirrors::mirror_for(Context& context, Buffer memory) {
  const auto after = by_start_.lower_bound(end_of(memory));
  const bool overlaps = after != by_start_.begin() && end_of(std::prev(after)->second.host) > memory.data();
  Mirror& mirror = overlaps ? std::prev(after)->second : (by_start_[memory.data()] = {.host = memory});
  if (!holds(mirror.host, memory)) {
    return unsupported({}, "on a Vulkan device, memory that has an address cannot be part of a larger buffer");
  }
  // A driver may round a range up to its largest access.
  if (!mirror.copy.buffer) mirror.copy = LW_TRY(context.create_buffer((mirror.host.size() + 255) & ~uint64_t{255}));
  return &mirror;
}

Result<> Mirrors::send(Context& context, std::vector<Buffer> used) {
  std::erase_if(used, [](Buffer memory) { return memory.empty(); });
  std::ranges::sort(used, {}, &Buffer::data);
  for (auto next = used.begin(); next != used.end();) {
    Buffer joined = *next++;
    for (; next != used.end() && next->data() < end_of(joined); ++next) {
      joined = {joined.data(), std::max(end_of(joined), end_of(*next))};
    }
    Mirror& mirror = *LW_TRY(mirror_for(context, joined));
    if (!mirror.is_stale) continue;
    LW_TRY(transfer(context, mirror, mirror.host, Direction::to_device));
    mirror.is_stale = false;
    ++mirror.edition;
  }
  return {};
}

Result<> Mirrors::settle(Context* context) {
  Result<> outcome;
  for (auto& [start, mirror] : by_start_) {
    if (mirror.is_kept) continue;
    if (context != nullptr && outcome) outcome = fetch(*context, mirror);
    mirror.written.clear();
    mirror.is_stale = true;
  }
  std::erase_if(by_start_, [](const auto& each) { return !each.second.is_kept && !each.second.has_address; });
  return outcome;
}

Result<> Mirrors::vacate(Context& context) {
  for (auto& [start, mirror] : by_start_) {
    if (mirror.has_address)
      return unsupported({}, "a Vulkan device cannot gain features once it has given out addresses");
    LW_TRY(fetch(context, mirror));
    mirror = {.host = mirror.host, .is_kept = true};
  }
  staging_ = {};
  return {};
}

Result<> Mirrors::fetch(Context& context, Mirror& mirror) {
  for (const Buffer part : mirror.written) LW_TRY(transfer(context, mirror, part, Direction::to_host));
  mirror.written.clear();
  return {};
}

Result<> Mirrors::transfer(Context& context, const Mirror& mirror, Buffer part, Direction direction) {
  if (!staging_.buffer) {
    const DeviceBuffer made = LW_TRY(context.create_buffer(staging_bytes, /*is_for_host=*/true));
    void* mapped = nullptr;
    LW_TRY(
        check(context.vk.MapMemory(context.device, made.memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped), "mapping memory"));
    staging_ = made;
    staged_ = {static_cast<std::byte*>(mapped), staging_bytes};
  }
  const bool sends = direction == Direction::to_device;
  const VkBuffer near = staging_.buffer.get();
  const VkBuffer far = mirror.copy.buffer.get();
  for (uint64_t done = 0; done < part.size(); done += staging_bytes) {
    const Buffer piece = part.subspan(done, std::min(staging_bytes, part.size() - done));
    const uint64_t offset = mirror.offset_of(piece.data());
    const VkBufferCopy region = {sends ? 0 : offset, sends ? offset : 0, piece.size()};
    if (sends) std::ranges::copy(piece, staged_.begin());
    LW_TRY(context.run([&](VkCommandBuffer commands) {
      context.vk.CmdCopyBuffer(commands, sends ? near : far, sends ? far : near, 1, &region);
    }));
    if (!sends) std::ranges::copy(staged_.first(piece.size()), piece.begin());
  }
  return {};
}

}  // namespace lanewise::vulkan
