// The part of AmberScript that the workloads use.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <vulkan/vulkan.h>

#include "numbers.h"
#include "support.h"

namespace vkbench {

struct Shader {
  std::string language, target_env = "spv1.0", source;
  std::string binary;
};

struct Buffer {
  DataType type;
  Bytes initial;
  std::optional<VkExtent3D> image;  // if it is the contents of a 2D image of `image_format`
};

constexpr VkFormat image_format = VK_FORMAT_R8G8B8A8_UNORM;

struct Binding {
  std::string buffer;
  VkDescriptorType type;
  uint32_t set, binding;
  std::string sampler;
};

struct Pipeline {
  std::string shader;
  std::vector<VkSpecializationMapEntry> constants;
  Bytes constant_data;
  std::vector<Binding> bindings;
  Bytes push_constants;
};

struct Run {
  std::string pipeline;
  uint32_t x, y, z;
};

struct ExpectValues {
  int line;
  std::string buffer;
  size_t offset;
  Number tolerance = 1e-6;  // Amber's default, for floats only
  bool percent = true;
  std::vector<Number> values;
};

struct ExpectSameBuffer {
  int line;
  std::string first, second;
};

using Command = std::variant<Run, ExpectValues, ExpectSameBuffer>;

struct Job {
  std::vector<std::string> features, device_extensions, instance_extensions;
  std::map<std::string, Shader> shaders;
  std::map<std::string, Buffer> buffers;
  std::map<std::string, VkSamplerCreateInfo> samplers;
  std::map<std::string, Pipeline> pipelines;
  std::vector<Command> commands;
};

Job parse_job(const std::string& text);

// The SPIR-V binary. It is kept in `spv_dir`, unless that is empty.
std::string compile_or_reuse(const Shader& shader, const fs::path& spv_dir);

}  // namespace vkbench
