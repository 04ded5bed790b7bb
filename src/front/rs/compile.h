// RenderScript to a module.
#pragma once

#include <filesystem>

#include <lanewise/spirv/io.h>

#include "spirv/script_abi.h"

namespace lanewise::rs {

struct Options {
  spirv::TargetEnv env;
  std::vector<std::string> defines;  // "NAME" or "NAME=VALUE"
  std::vector<std::filesystem::path> include_folders;
  bool has_debug_info = false;  // NonSemantic.Shader.DebugInfo.100, and what a checker needs
};

struct Compiled {
  spirv::Module module;
  script::Description description;
};

Result<Compiled> compile(const std::shared_ptr<const Source>& source, const Options& options = {});

}  // namespace lanewise::rs
