// Shader modules and compute pipelines.
#pragma once

#include "driver/device.h"

namespace lanewise::driver {

class WatchedPipeline;

struct ShaderModule {
  std::vector<uint32_t> words;
  std::string name = {};
};

struct Pipeline {
  Pipeline();
  ~Pipeline();

  // What debug utils calls it or its module; or else its entry point and a hash, as in "main-1f3a9c07".
  std::string name() const;
  void rename(std::string name);

  std::unique_ptr<Kernel> kernel;
  bool uses_addresses = false;
  std::optional<uint32_t> base_set;          // whose binding 0 has the first workgroup of vkCmdDispatchBase
  std::unique_ptr<WatchedPipeline> watched;  // null unless a tool is on

 private:
  mutable std::mutex mutex_;
  std::string name_;
};

}  // namespace lanewise::driver
