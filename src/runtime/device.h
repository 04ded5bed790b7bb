// The interface between whoever wants a shader run and whatever runs it.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>

#include "runtime/bindings.h"

namespace lanewise {

struct KernelOptions {
  std::string entry;                            // empty: the only one, or else "main"
  std::map<uint32_t, uint64_t> specialization;  // bits by SpecId
  uint32_t subgroup_size = 0;                   // 0: the device's
};

// Shared with a running dispatch. Any thread, or a signal handler, may stop it or read its progress.
struct DispatchControl {
  std::atomic<uint32_t> stop_requested = 0;
  std::atomic<uint64_t> groups_done = 0;
};

struct Dispatch {
  std::array<uint32_t, 3> groups = {1, 1, 1};
  DispatchControl* control = nullptr;
  // Receives each debugPrintfEXT message, one call at a time.
  std::function<void(std::string_view)> print;
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  // As specialised.
  virtual const spirv::Module& module() const = 0;
  virtual const spirv::EntryPoint& entry_point() const = 0;

  // Returns when every workgroup has ended, or with Failure::cancelled soon after a request to stop.
  virtual Result<> dispatch(const Bindings& bindings, const Dispatch& dispatch) = 0;
};

struct DeviceOptions {
  // As on most GPUs, and the same on every CPU so that results do not depend on the machine.
  uint32_t subgroup_size = 32;
  uint32_t threads = 0;  // 0: one per core
};

class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() const = 0;         // as --device takes it
  virtual std::string description() const = 0;  // one line for people

  // The module must be valid. The device must outlive the kernel.
  virtual Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) = 0;
};

}  // namespace lanewise
