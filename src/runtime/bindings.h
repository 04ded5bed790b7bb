// The resources and push constants of a dispatch.
#pragma once

#include <map>
#include <vector>

#include <lanewise/spirv/reflect.h>

#include "runtime/resources.h"

namespace lanewise {

class Bindings {
 public:
  void bind(uint32_t set, uint32_t binding, const Descriptor& descriptor, uint32_t array_index = 0);
  // Empty where nothing is bound.
  std::span<const Descriptor> at(uint32_t set, uint32_t binding) const;

  Buffer push_constants;
  // The buffers that a device address may point into.
  std::vector<Buffer> addressable;

 private:
  std::map<std::pair<uint32_t, uint32_t>, std::vector<Descriptor>> slots_;
};

inline bool is_buffer(const spirv::Resource& resource) {
  return resource.kind == spirv::ResourceKind::storage_buffer || resource.kind == spirv::ResourceKind::uniform_buffer;
}

// What the shader's own code calls it: a block with no name and one member goes by that member's.
std::string name_in_source(const spirv::Module& module, const spirv::Resource& resource);

// "storage buffer", and "the storage buffer 'weights' at set 0, binding 2".
std::string_view kind_name(spirv::ResourceKind kind);
std::string describe(const spirv::Resource& resource);

// Names the first resource that is missing or of the wrong kind. Devices assume that it has passed.
// A buffer that is too short is not an error here, because reading past its end is safe.
Result<> check_bindings(const spirv::Module& module, const spirv::EntryPoint& entry, const Bindings& bindings);

}  // namespace lanewise
