// What a pipeline's kernel is made from. The tools keep it, so that they can make the kernel again.
#pragma once

#include "runtime/device.h"

namespace lanewise::driver {

struct KernelRecipe {
  Result<spirv::Module> read(const std::string& name) const;
  // Makes of the client's module what a device runs. Gives the set that has the first workgroup, if there is a base.
  Result<std::optional<uint32_t>> adapt(spirv::Module& module) const;

  std::vector<uint32_t> words;  // as the client gave them
  std::map<uint32_t, uint64_t> specialization;
  bool has_base = false;
  KernelOptions options;  // for the adapted module, with a subgroup size
};

// A module may have the capability for the sake of a declaration that it never uses.
bool has_device_pointers(const spirv::Module& module);

}  // namespace lanewise::driver
