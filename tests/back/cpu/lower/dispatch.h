// Runs a test's GLSL once on a device, by default the fast one.
#pragma once

#include "api/devices.h"
#include "back/cpu/cpu_device.h"
#include "support/modules.h"

namespace lanewise::test {

struct DispatchSetup {
  uint32_t groups = 1;
  uint32_t subgroup_size = 0;
  std::string target;
  std::string device = "cpu";
  uint32_t threads = 1;
  std::vector<Buffer> addressable;
  std::function<void(std::string_view)> print;
};

inline std::vector<std::string> tested_devices() { return {"cpu", "reference"}; }

// This CPU's own, and the lesser ones that it can run.
inline std::vector<std::string> runnable_targets() {
  std::vector<std::string> targets = {""};
  for (const char* target : {"x86-64-v3", "x86-64-v2"}) {
    if (cpu::create_device({.threads = 1}, {.target = target})) targets.emplace_back(target);
  }
  return targets;
}

template <typename T>
Descriptor buffer_of(std::vector<T>& values) {
  return {.buffer = std::as_writable_bytes(std::span(values))};
}

// The descriptors go to bindings 0, 1 and so on.
inline void dispatch_glsl(const std::string& text, std::initializer_list<Descriptor> descriptors,
                          const DispatchSetup& setup = {}) {
  Bindings bindings;
  bindings.addressable = setup.addressable;
  uint32_t binding = 0;
  for (const Descriptor& descriptor : descriptors) bindings.bind(0, binding++, descriptor);
  const spirv::Module module = compile_glsl("#version 450\n" + text, {.env = {2, 5}});
  const auto device =
      must(setup.device == "cpu" ? cpu::create_device({.threads = setup.threads}, {.target = setup.target})
                                 : open_device(setup.device, {.threads = setup.threads}));
  const auto kernel = must(device->create_kernel(module, {.subgroup_size = setup.subgroup_size}));
  must(kernel->dispatch(bindings, {.groups = {setup.groups, 1, 1}, .print = setup.print}));
}

}  // namespace lanewise::test
