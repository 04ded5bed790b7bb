// What the process does for compiled code: printing, and telling the time.
#pragma once

#include <mutex>

#include "back/cpu/abi.h"
#include "runtime/device.h"

namespace lanewise::cpu {

// Serves one dispatch, from any thread.
class HostServices {
 public:
  HostServices(const spirv::Module& module, const Dispatch& dispatch) : module_(module), dispatch_(dispatch) {}

  Host host();

 private:
  void print(spirv::Id message, const uint64_t* words, uint32_t width, uint64_t lanes);

  const spirv::Module& module_;
  const Dispatch& dispatch_;
  std::mutex printing_;
};

}  // namespace lanewise::cpu
