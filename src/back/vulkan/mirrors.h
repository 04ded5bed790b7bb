// Copies of the host's memory in the device's, and which of the two is the newer.
#pragma once

#include "back/vulkan/images.h"

namespace lanewise::vulkan {

struct Mirror {
  uint64_t offset_of(const std::byte* byte) const { return byte - host.data(); }
  void note_written(Buffer part);

  Buffer host;
  bool is_kept = false;      // otherwise the host may change it between dispatches
  bool has_address = false;  // so its copy must stay where it is
  DeviceBuffer copy;
  bool is_stale = true;
  std::vector<Buffer> written;  // by the device, and not yet fetched
  uint64_t edition = 1;         // rises whenever the copy changes
  std::map<ImageKey, DeviceImage> images;
};

class Mirrors {
 public:
  void keep(Buffer memory);
  void forget(Buffer memory);
  Result<> reclaim(Context* context, Buffer memory, HostAccess access);
  Result<uint64_t> address_of(Context& context, Buffer memory);

  // Before a dispatch, brings a copy of all that it uses up to date. Ranges that overlap share one.
  Result<> send(Context& context, std::vector<Buffer> used);
  // The memory must not be empty, and must have been sent.
  Mirror& holding(Buffer memory);
  // After a dispatch, fetches what is not kept, or with no context only lets go of it.
  Result<> settle(Context* context);
  // Fetches everything, before the device is closed.
  Result<> vacate(Context& context);

 private:
  Result<Mirror*> mirror_for(Context& context, Buffer memory);
  Result<> fetch(Context& context, Mirror& mirror);
  enum class Direction : uint8_t { to_device, to_host };
  Result<> transfer(Context& context, const Mirror& mirror, Buffer part, Direction direction);

  std::map<const std::byte*, Mirror> by_start_;  // no two overlap
  DeviceBuffer staging_;
  Buffer staged_;
};

}  // namespace lanewise::vulkan
