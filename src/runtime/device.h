// The interface between whoever wants a shader run and whatever runs it.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>

#include "runtime/bindings.h"

namespace lanewise {

class CodeStore;

struct KernelOptions {
  std::string entry;                            // empty: the only one, or else "main"
  std::map<uint32_t, uint64_t> specialization;  // bits by SpecId
  uint32_t subgroup_size = 0;                   // 0: the device's
  std::shared_ptr<CodeStore> store = {};
  // If not, a kernel whose code is in no store or cache fails as cancelled, unless that code waits for its bindings.
  bool may_compile = true;
};

// Shared with a running dispatch. Any thread, or a signal handler, may stop it or read its progress.
struct DispatchControl {
  std::atomic<uint32_t> stop_requested = 0;
  std::atomic<uint64_t> groups_done = 0;
};

struct StageLanes;

struct Dispatch {
  using Time = std::chrono::duration<double, std::milli>;

  std::array<uint32_t, 3> groups = {1, 1, 1};
  DispatchControl* control = nullptr;
  // Receives each debugPrintfEXT message, one call at a time.
  std::function<void(std::string_view)> print;
  // Receives each of a script's instructions for the host, and may use any memory meanwhile. Only the reference
  // device obeys them.
  std::function<void(uint32_t instruction, std::span<const uint32_t> words)> call_host = {};
  // A device with a clock of its own sets it to what the shader alone took.
  std::optional<Time>* device_time = nullptr;
  const StageLanes* stage = nullptr;  // in a draw that a tool watches
};

// Runs the first workgroups of a row, again and again, on the calling thread. Threads may run different rows at once.
class RowRunner {
 public:
  virtual ~RowRunner() = default;

  virtual void run(uint32_t row, uint32_t groups) = 0;
  virtual Result<> outcome() const = 0;
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  // As specialised.
  virtual const spirv::Module& module() const = 0;
  virtual const spirv::EntryPoint& entry_point() const = 0;

  // Returns when every workgroup has ended, or with Failure::cancelled soon after a request to stop.
  virtual Result<> dispatch(const Bindings& bindings, const Dispatch& dispatch) = 0;
  // Waits for the code that a dispatch with these bindings needs, so that the two can be timed apart.
  virtual Result<> make_ready(const Bindings& /*bindings*/) { return {}; }
  // For the rasteriser, on a CPU. The bindings must outlive the result.
  virtual Result<std::unique_ptr<RowRunner>> open_rows(const Bindings& bindings, const Dispatch& dispatch);
};

struct DeviceOptions {
  // As on most GPUs, and the same on every CPU so that results do not depend on the machine. A GPU that lacks it
  // takes its own.
  uint32_t subgroup_size = 32;
  uint32_t threads = 0;  // 0: one per core
};

// What a job means by the least and the most. For a CPU, that is the range of real GPUs.
struct SubgroupSizes {
  uint32_t smallest = 4;
  uint32_t largest = 64;
  uint32_t usual = DeviceOptions().subgroup_size;
};

enum class HostAccess : uint8_t { read, write };

class Renderer;
struct StageCode;

class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() const = 0;         // as --device takes it
  virtual std::string description() const = 0;  // one line for people

  // The module must be valid. The device must outlive the kernel.
  virtual Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) = 0;
  // Likewise. The fragment shader's module may be null.
  virtual Result<std::unique_ptr<Renderer>> create_renderer(const StageCode& vertex, const StageCode& fragment);

  virtual SubgroupSizes subgroup_sizes() const { return {}; }
  // Turns on a feature, property or extension, by its name in Vulkan. For a CPU, the name alone decides.
  virtual Result<> require(std::string_view /*name*/) { return {}; }

  // A device with memory of its own copies what a dispatch uses there and back. What it is told to keep stays there
  // between dispatches, and the host must reclaim it before each use. It must not overlap other kept memory.
  virtual void keep(Buffer /*memory*/) {}
  virtual Result<> reclaim(Buffer /*memory*/, HostAccess /*access*/) { return {}; }
  virtual void forget(Buffer /*memory*/) {}
  // As a shader must be given it. Ask once the kernels are made, and list the memory in Bindings::addressable.
  virtual Result<uint64_t> address_of(Buffer memory) { return reinterpret_cast<uintptr_t>(memory.data()); }
};

}  // namespace lanewise
