// A word of the client's own for any object.
#pragma once

#include <map>
#include <mutex>

#include "driver/handles.h"

namespace lanewise::driver {

struct PrivateDataSlot {
  explicit PrivateDataSlot(LogicalDevice& of);
  ~PrivateDataSlot();

  LogicalDevice& device;
};

// Of a whole device.
class PrivateData {
 public:
  void set(uint64_t object, const PrivateDataSlot* slot, uint64_t word);
  uint64_t get(uint64_t object, const PrivateDataSlot* slot) const;
  // A later object may get the same address.
  void forget_object(const void* object);
  void forget_slot(const PrivateDataSlot* slot);

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, std::map<const PrivateDataSlot*, uint64_t>> words_;
};

}  // namespace lanewise::driver
