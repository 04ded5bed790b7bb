#include "cli/options.h"

#include <fmt/format.h>

#include "api/devices.h"
#include "back/reference/reference_device.h"
#include "base/error.h"
#include "base/files.h"

namespace lanewise::cli {
namespace {

Result<spirv::Module> shader_of_job(const ShaderFlags& flags, const job::JobOptions& options) {
  job::Job job = LW_TRY(job::load_job(flags.file, options));
  const Location file = in_file(flags.file);
  if (job.shaders.empty()) return error(file, "the job has no shader");

  std::vector<std::string> names;
  for (job::JobShader& shader : job.shaders) {
    if (flags.shader.empty() ? job.shaders.size() == 1 : shader.name == flags.shader) return std::move(shader.module);
    names.push_back(shader.name);
  }
  return error(file, "--shader must name one of the job's shaders: {}", fmt::join(names, ", "));
}

}  // namespace

bool is_job(const std::filesystem::path& path) { return lower_case_ending(path) == ".amber"; }

Result<job::JobOptions> job_options(const SourceFlags& flags, const DeviceFlags& device) {
  job::JobOptions options = {.defines = flags.defines,
                             .has_debug_info = flags.has_debug_info || flags.is_inspected,
                             .needs_lines = flags.is_inspected,
                             .is_for_cpu = !is_vulkan_device(device.name)};
  options.include_folders.assign(flags.include_folders.begin(), flags.include_folders.end());
  if (flags.target_env.empty()) return options;
  options.env = spirv::parse_target_env(flags.target_env);
  if (options.env) return options;
  return error({}, "--target-env takes vulkan1.0 to vulkan1.4 or spv1.0 to spv1.6, not '{}'", flags.target_env);
}

Result<LoadOptions> load_options(const ShaderFlags& shader, const SourceFlags& source) {
  const job::JobOptions common = LW_TRY(job_options(source));
  LoadOptions options = {.defines = common.defines,
                         .include_folders = common.include_folders,
                         .has_debug_info = common.has_debug_info,
                         .needs_lines = common.needs_lines};
  if (common.env) options.env = *common.env;
  if (!shader.stage.empty()) {
    options.stage = stage_named(shader.stage);
    if (!options.stage) return error({}, "--stage takes comp, vert or frag, not '{}'", shader.stage);
  }
  return options;
}

Result<spirv::Module> load_shader(const ShaderFlags& shader, const SourceFlags& source, bool will_run) {
  if (is_job(shader.file)) return shader_of_job(shader, LW_TRY(job_options(source)));
  if (!shader.shader.empty()) return error(in_file(shader.file), "--shader is for a job, and this is one shader");
  LoadOptions options = LW_TRY(load_options(shader, source));
  options.will_run = will_run;
  return load_module(shader.file, options);
}

Result<std::unique_ptr<Device>> open_device(const DeviceFlags& flags) {
  DeviceOptions options = {.threads = flags.jobs};
  if (flags.code.subgroup_size != 0) options.subgroup_size = flags.code.subgroup_size;
  if (flags.tool != nullptr) return reference::create_device(options, flags.tool);
  const bool is_cpu = flags.name.empty() || flags.name == "cpu";
  return is_cpu ? cpu::create_device(options, flags.code.cpu) : lanewise::open_device(flags.name, options);
}

}  // namespace lanewise::cli
