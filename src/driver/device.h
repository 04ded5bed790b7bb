// A logical device: one of the runtime's, and the queues that feed it.
#pragma once

#include <condition_variable>
#include <map>
#include <set>

#include "driver/instance.h"
#include "driver/private_data.h"
#include "runtime/disk_cache.h"

namespace lanewise::driver {

// The buffers that device addresses may reach.
class AddressableBuffers {
 public:
  void add(const BufferObject* buffer, Buffer bytes);
  void remove(const BufferObject* buffer);
  // The buffers that were bound to it may outlive it.
  void remove_within(Buffer memory);
  std::vector<Buffer> all() const;

 private:
  mutable std::mutex mutex_;
  std::map<const BufferObject*, Buffer> buffers_;
};

struct LogicalDevice : Dispatchable {
  LogicalDevice(Instance& of, std::unique_ptr<Device> opened);
  ~LogicalDevice();

  // Every wait then ends with VK_ERROR_DEVICE_LOST.
  void lose(const Error& cause);

  Instance& instance;
  std::set<std::string, std::less<>> extensions;
  std::unique_ptr<Device> runtime;
  std::optional<DiskCache> disk_cache = DiskCache::of_user();
  AddressableBuffers addressable;
  PrivateData private_data;

  // Fences, semaphores, events, queries and the queues' work all change under this, and are waited for with that.
  std::mutex mutex;
  std::condition_variable changed;
  bool is_lost = false;

  std::map<std::pair<uint32_t, uint32_t>, std::unique_ptr<Queue>> queues;  // by family and index
};

void report_absent(LogicalDevice& device, const char* command);

}  // namespace lanewise::driver
