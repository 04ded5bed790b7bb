// A running script: its globals and allocations, its invokables on one device, and its kernels on another.
#pragma once

#include "runtime/device.h"
#include "script/heap.h"

namespace lanewise::script {

struct Launch {
  std::vector<Block> inputs = {};
  std::optional<Block> output = {};
  std::vector<std::byte> user_data = {};
  std::array<uint32_t, 3> size = {};  // for a kernel that has no allocations
  std::array<uint32_t, 3> start = {};
  std::array<uint32_t, 3> end = {};  // 0: the whole dimension
};

// A global or a part of one, and its bytes.
struct Variable {
  Part part;
  Buffer bytes;
};

// Errors have no location. A Dispatch says how to stop and where to print.
class Instance {
 public:
  // It runs the initialisers and init(). `host` must obey Dispatch::call_host, and both devices must outlive it.
  static Result<std::unique_ptr<Instance>> create(const spirv::Module& module, Device& device, Device& host,
                                                  const Dispatch& how);

  const Description& description() const { return description_; }
  Heap& heap() { return heap_; }

  // These list what there is if the name is wrong.
  Result<const Routine*> routine(std::string_view name, bool is_invokable) const;
  Result<Variable> variable(std::string_view path, HostAccess access);
  std::optional<uint32_t> handle_named(std::string_view name) const;

  // `arguments` is laid out as the routine's inputs say.
  Result<> invoke(const Routine& invokable, std::span<const std::byte> arguments, const Dispatch& how);
  // A reduction's output is one cell.
  Result<> launch(const Routine& kernel, const Launch& request, const Dispatch& how);

 private:
  Instance(const spirv::Module& module, Description description, Heap heap, Device& device, Device& host);

  Result<Kernel*> kernel(Device& device, const std::string& entry);
  Result<> check_bound(const Routine& routine) const;
  Result<> run_on_host(const std::string& entry, uint32_t arguments, const Dispatch& how);
  Result<> serve(HostCall call, std::span<const uint32_t> words, const Dispatch& how);
  Result<> serve_launch(std::span<const uint32_t> words, const Dispatch& how);

  // launches.cpp
  void bind_handles(Bindings& bindings, std::vector<Record>& records);
  Result<> map(const Routine& routine, const Launch& request, Bindings& bindings, LaunchBlock& block, Dispatch how);
  Result<> reduce(const Routine& routine, Bindings& bindings, LaunchBlock& block, Dispatch how);

  spirv::Module module_;
  Description description_;
  Heap heap_;
  Device& device_;
  Device& host_;
  std::map<std::string, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace lanewise::script
