// What a valid module asks of whoever runs it.
#pragma once

#include <array>

#include <lanewise/spirv/layout.h>

namespace lanewise::spirv {

enum class ResourceKind : uint8_t {
  storage_buffer,
  uniform_buffer,
  storage_image,
  sampled_image,
  combined_image_sampler,
  sampler,
  storage_texel_buffer,
  uniform_texel_buffer,
};

struct Resource {
  Id variable = Id::none;
  Id type = Id::none;  // the block, image or sampler, inside any descriptor array
  ResourceKind kind = ResourceKind::storage_buffer;
  uint32_t set = 0;
  uint32_t binding = 0;
  bool is_array = false;
  uint32_t count = 1;  // 0 for a runtime array of descriptors
  bool readable = true;
  bool writable = true;
  std::string name;        // of the variable; empty for an anonymous block
  std::string block_name;  // of the block's type
};

struct SpecConstant {
  Id id = Id::none;
  uint32_t spec_id = 0;
  std::string name;
  ScalarType type;
  uint64_t default_bits = 0;
};

struct EntryPoint {
  std::string name;
  spv::ExecutionModel stage = spv::ExecutionModel::GLCompute;
  Id function = Id::none;
  // From the WorkgroupSize built-in, LocalSizeId or LocalSize, with specialisation constants at their defaults.
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  std::vector<Resource> resources;  // those that its call tree names, by set and binding
  Id push_constants = Id::none;     // the variable, if its call tree names one
};

std::vector<EntryPoint> entry_points(const Module& module);
// An empty name means the only entry point, or else "main". The error lists those that there are.
Result<EntryPoint> find_entry_point(const Module& module, std::string_view name);

// All that the module declares, whether or not an entry point uses them, by set and binding.
std::vector<Resource> declared_resources(const Module& module);

// Those that have a SpecId, in the order of their declaration.
std::vector<SpecConstant> spec_constants(const Module& module);

}  // namespace lanewise::spirv
