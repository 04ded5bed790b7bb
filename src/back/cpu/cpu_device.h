// The fast device: shaders as vector code on all cores.
#pragma once

#include "runtime/device.h"

namespace lanewise::cpu {

struct CodeOptions {
  std::string target;  // "x86-64-v2", "x86-64-v3", "x86-64-v4" or "aarch64"; empty or "native" for the host
  uint32_t width = 0;  // lanes in a batch; 0 lets the compiler choose
  bool uses_cache = true;
};

Result<std::unique_ptr<Device>> create_device(const DeviceOptions& options, const CodeOptions& code = {});

enum class Listing : uint8_t { lane_ir, llvm_ir, assembly };

// The code that the device would run, as text.
Result<std::string> list_code(const spirv::Module& module, const KernelOptions& options, const CodeOptions& code,
                              Listing listing);

}  // namespace lanewise::cpu
