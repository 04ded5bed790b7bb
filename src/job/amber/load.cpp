// From a job's text to its script and valid modules.
#include <algorithm>

#include "amber/parse.h"
#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "front/glsl/compile.h"
#include "front/tgsi/compile.h"
#include "job/amber/job.h"
#include "job/amber/requirements.h"
#include "spirv/with_lines.h"

namespace lanewise::job {
namespace {

namespace fs = std::filesystem;

struct ShaderText {
  std::shared_ptr<const Source> source;
  spirv::LineRange lines;
};

Result<spirv::TargetEnv> env_of(const amber::Shader& shader, const amber::Script& script, const JobOptions& options) {
  if (!shader.target_env.empty()) {
    if (const std::optional<spirv::TargetEnv> env = spirv::parse_target_env(shader.target_env)) return *env;
    return error(shader.location, "the TARGET_ENV '{}' is not one of spv1.0 to spv1.6 or vulkan1.0 to vulkan1.4",
                 shader.target_env);
  }
  if (options.env) return *options.env;
  if (shader.language == amber::Language::glsl) return spirv::TargetEnv{.vulkan_minor = 2, .spirv_minor = 5};

  // Assembly is valid on only one side of version 1.4, which dropped BufferBlock and lists more in OpEntryPoint.
  const auto is_spirv_1_4 = [](const amber::Requirement& required) { return required.name == "VK_KHR_spirv_1_4"; };
  const uint8_t version = std::ranges::any_of(script.requirements, is_spirv_1_4) ? 4 : 3;
  return spirv::TargetEnv{.vulkan_minor = 1, .spirv_minor = version};
}

constexpr std::string_view passthrough_shader =
    "#version 450\nlayout(location = 0) in vec4 position;\nvoid main() { gl_Position = position; }";

spv::ExecutionModel model_of(amber::Stage stage) {
  using enum spv::ExecutionModel;
  return stage == amber::Stage::vertex ? Vertex : stage == amber::Stage::fragment ? Fragment : GLCompute;
}

Result<ShaderText> text_of(const amber::Shader& shader, const Job& job) {
  if (shader.is_passthrough) return ShaderText{make_source("PASSTHROUGH", passthrough_shader)};
  if (const auto* block = std::get_if<amber::TextBlock>(&shader.code)) {
    return ShaderText{job.script->source, {block->first_line, block->line_count}};
  }
  return ShaderText{LW_TRY(read_source(job.folder / std::get<amber::FileName>(shader.code).path))};
}

glsl::Options glsl_options_for(const amber::Shader& shader, spirv::TargetEnv env, const JobOptions& options) {
  const auto* block = shader.is_passthrough ? nullptr : std::get_if<amber::TextBlock>(&shader.code);
  return {.stage = model_of(shader.stage),
          .env = env,
          .defines = options.defines,
          .include_folders = options.include_folders,
          .first_line = block != nullptr ? block->first_line : 1,
          .line_count = block != nullptr ? block->line_count : 0,
          .has_debug_info = options.has_debug_info};
}

Result<spirv::Module> compile(const amber::Shader& shader, const Job& job, const JobOptions& options) {
  if (shader.language == amber::Language::spirv_binary) {
    const fs::path path = job.folder / std::get<amber::FileName>(shader.code).path;
    return spirv::read_binary(LW_TRY(read_file(path, limits::source_bytes)), in_file(path.string()));
  }
  const ShaderText text = LW_TRY(text_of(shader, job));
  if (shader.language == amber::Language::spirv_hex) {
    const auto* const block = std::get_if<amber::TextBlock>(&shader.code);
    const amber::TextBlock digits = block != nullptr ? *block : amber::TextBlock{text.source->text, 1};
    return spirv::read_binary(LW_TRY(amber::parse_hex_bytes(text.source, digits)), shader.location);
  }
  const spirv::TargetEnv env = LW_TRY(env_of(shader, *job.script, options));
  if (shader.language == amber::Language::spirv_assembly) return spirv::read_text(text.source, env, text.lines);
  if (shader.language == amber::Language::tgsi) {
    return tgsi::compile(
        text.source,
        {.env = env, .lines = text.lines, .stage = model_of(shader.stage), .has_debug_info = options.has_debug_info});
  }
  return glsl::compile(text.source, glsl_options_for(shader, env, options));
}

Result<spirv::Module> valid_module(const amber::Shader& shader, const Job& job, const JobOptions& options) {
  spirv::Module module = LW_TRY(compile(shader, job, options));
  Result<> valid = spirv::validate(module);
  if (valid && options.needs_lines) {
    const auto* file = std::get_if<amber::FileName>(&shader.code);
    return spirv::with_lines(std::move(module), file != nullptr
                                                    ? (job.folder / file->path).string()
                                                    : fmt::format("{} ({})", job.script->source->name, shader.name));
  }
  if (valid) return module;

  // The job as a whole says too little when it has several shaders.
  Error invalid = std::move(valid).error();
  for (Diagnostic& diagnostic : invalid.diagnostics) {
    if (diagnostic.location.line == 0) diagnostic.location = shader.location;
  }
  return invalid;
}

}  // namespace

Result<Job> load_job(const fs::path& path, const JobOptions& options) {
  return load_job(LW_TRY(read_source(path)), path.parent_path(), options);
}

Result<Job> load_job(std::shared_ptr<const Source> source, const fs::path& folder, const JobOptions& options) {
  Job job = {.script = std::make_shared<amber::Script>(LW_TRY(amber::parse(std::move(source)))), .folder = folder};
  if (options.is_for_cpu) LW_TRY(check_requirements(*job.script));
  for (const amber::Shader& shader : job.script->shaders) {
    Result<spirv::Module> module = valid_module(shader, job, options);
    if (!module) return located(module.error(), shader.location);
    job.shaders.push_back({shader.name, std::move(*module)});
    if (shader.language == amber::Language::glsl)
      job.shaders.back().glsl = glsl_options_for(shader, LW_TRY(env_of(shader, *job.script, options)), options);
  }
  return job;
}

}  // namespace lanewise::job
