// GLSL text to a module.
#pragma once

#include <filesystem>

#include <lanewise/spirv/io.h>

namespace lanewise::glsl {

struct Options {
  spv::ExecutionModel stage = spv::ExecutionModel::GLCompute;
  spirv::TargetEnv env;
  std::vector<std::string> defines;  // "NAME" or "NAME=VALUE"
  std::vector<std::filesystem::path> include_folders;
  // For a shader inside a larger file, such as a job: its lines in `source`, from 1. A count of 0 means to the end.
  uint32_t first_line = 1;
  uint32_t line_count = 0;
  bool has_debug_info = false;  // NonSemantic.Shader.DebugInfo.100
};

// The module is valid. It has names and source lines, which count in the whole of `source`.
Result<spirv::Module> compile(const std::shared_ptr<const Source>& source, const Options& options = {});

}  // namespace lanewise::glsl
