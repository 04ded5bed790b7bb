// Where a caller keeps compiled code for itself, as a Vulkan program does in a pipeline cache.
#pragma once

#include <future>
#include <optional>

#include "runtime/fingerprint.h"

namespace lanewise {

// It may be some time before the code is made, and it may be made by whoever first waits for it.
using FutureCode = std::shared_future<std::string>;

inline FutureCode ready_code(std::string bytes) {
  std::promise<std::string> promise;
  promise.set_value(std::move(bytes));
  return promise.get_future();
}

class CodeStore {
 public:
  virtual ~CodeStore() = default;

  virtual std::optional<FutureCode> find(const Fingerprint& key) = 0;
  virtual void add(const Fingerprint& key, FutureCode code) = 0;
};

}  // namespace lanewise
