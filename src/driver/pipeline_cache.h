// Machine code that a client keeps for itself.
#pragma once

#include "driver/device.h"
#include "runtime/code_store.h"

namespace lanewise::driver {

// Pipelines share these, as code for an image's format is made at a dispatch, when the cache may be gone.
class CacheEntries {
 public:
  using Map = std::map<std::string, FutureCode>;  // by the digits of a fingerprint

  std::optional<FutureCode> find(const std::string& key) const;
  void add(const Map& more);
  Map all() const;

 private:
  mutable std::mutex mutex_;
  Map entries_;
};

struct PipelineCache {
  std::shared_ptr<CacheEntries> entries = std::make_shared<CacheEntries>();
};

// One pipeline's use of a cache, which may be null.
class CacheUse : public CodeStore {
 public:
  explicit CacheUse(const std::shared_ptr<CacheEntries>& entries) : entries_(entries) {}

  std::optional<FutureCode> find(const Fingerprint& key) override;
  void add(const Fingerprint& key, FutureCode code) override;
  bool has_hit() const { return has_hit_; }

 private:
  std::weak_ptr<CacheEntries> entries_;
  bool has_hit_ = false;
};

}  // namespace lanewise::driver
