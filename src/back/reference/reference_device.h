// The reference device: an interpreter of the module as written, which shares no arithmetic with the fast device.
#pragma once

#include "back/reference/tool.h"

namespace lanewise::reference {

// It runs on the caller's thread, whatever the options say. A tool must outlive it.
Result<std::unique_ptr<Device>> create_device(const DeviceOptions& options, Tool* tool = nullptr);

// What a kernel of that device runs, for a tool that drives a Machine itself. The module must be valid.
Result<Program> prepare(const spirv::Module& module, const KernelOptions& options);

}  // namespace lanewise::reference
