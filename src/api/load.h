// From a shader's file to a valid module, whatever its language.
#pragma once

#include <filesystem>

#include <lanewise/spirv/io.h>

#include "front/glsl/expression.h"

namespace lanewise {

struct LoadOptions {
  // For GLSL. It wins over the file's name.
  std::optional<spv::ExecutionModel> stage;
  // For GLSL and assembly.
  spirv::TargetEnv env;
  std::vector<std::string> defines;  // "NAME" or "NAME=VALUE"
  std::vector<std::filesystem::path> include_folders;
  bool has_debug_info = false;
  bool needs_lines = false;  // see spirv::with_lines
  bool will_run = true;
};

// By the file's ending, in either case: .comp, .vert, .frag, .glsl, .tgsi, .rs, .spv or .spvasm. NAME.frag.glsl names
// its stage, and any other .glsl is compute.
Result<spirv::Module> load_module(const std::filesystem::path& path, const LoadOptions& options = {});
// As if a file of that name had the text.
Result<spirv::Module> load_text(const std::filesystem::path& name, std::string_view text, const LoadOptions& options);

// What a module that load_module() gave was compiled with. Nothing unless the file is GLSL.
std::optional<glsl::Options> glsl_options_of(const std::filesystem::path& path, const spirv::Module& module,
                                             const LoadOptions& options);

// The file is GLSL, whatever its ending.
Result<glsl::Expression> load_expression(const std::filesystem::path& path, const std::string& text,
                                         const LoadOptions& options);

// "comp", "vert" and "frag", or "compute", "vertex" and "fragment".
std::optional<spv::ExecutionModel> stage_named(std::string_view name);

}  // namespace lanewise
