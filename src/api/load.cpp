#include "api/load.h"

#include <algorithm>
#include <functional>

#include <lanewise/spirv/reflect.h>

#include "api/shadertoy.h"
#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "front/rs/compile.h"
#include "front/tgsi/compile.h"
#include "script/metadata.h"
#include "spirv/call_limits.h"
#include "spirv/with_lines.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// The validator guards against faults of our own front end, but its time grows with the square of a function's blocks.
constexpr uint32_t most_ids_checked_again = 10'000;

std::optional<spv::ExecutionModel> stage_of_ending(const fs::path& path) {
  const std::string ending = lower_case_ending(path);
  return ending.empty() ? std::nullopt : stage_named(ending.substr(1));
}

// Empty unless the name ends as one.
std::string_view unsupported_stage(const fs::path& path) {
  const std::string ending = lower_case_ending(path);
  if (ending == ".geom") return "geometry";
  if (ending == ".tesc" || ending == ".tese") return "tessellation";
  if (ending == ".mesh" || ending == ".task") return ending == ".mesh" ? "mesh" : "task";
  for (const char* stage : {".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall"}) {
    if (ending == stage) return "ray tracing";
  }
  return "";
}

fs::path naming_stage(const fs::path& path) { return lower_case_ending(path) == ".glsl" ? path.stem() : path; }

Result<glsl::Options> glsl_options(const fs::path& path, const LoadOptions& options) {
  if (const std::string_view stage = unsupported_stage(naming_stage(path)); !stage.empty()) {
    return unsupported(in_file(path.string()), "{} shaders are not supported, only compute, vertex and fragment ones",
                       stage);
  }
  const auto named = stage_of_ending(naming_stage(path)).value_or(spv::ExecutionModel::GLCompute);
  return glsl::Options{.stage = options.stage.value_or(named),
                       .env = options.env,
                       .defines = options.defines,
                       .include_folders = options.include_folders,
                       .has_debug_info = options.has_debug_info};
}

// Says so, if a file that was taken for a compute shader seems to be none.
Error with_assumed_stage(Error error, const fs::path& path, const LoadOptions& options) {
  const auto is_about_stage = [](const Diagnostic& each) {
    return each.message.ends_with("is not for a compute shader");
  };
  if (!options.stage && !stage_of_ending(naming_stage(path)) &&
      std::ranges::any_of(error.diagnostics, is_about_stage)) {
    error.diagnostics.push_back({Severity::note, in_file(path.string()),
                                 "it is taken for a compute shader; give --stage frag, or name it .frag.glsl"});
  }
  return error;
}

// It is read only once its name is known to be good.
using SourceReader = std::function<Result<std::shared_ptr<const Source>>()>;

Result<spirv::Module> compile_by_ending(const fs::path& path, const SourceReader& read, const LoadOptions& options) {
  const Location file = in_file(path.string());
  const std::string ending = lower_case_ending(path);
  if (ending == ".spvasm") return spirv::read_text(LW_TRY(read()), options.env);

  const glsl::Options for_glsl = LW_TRY(glsl_options(path, options));
  if (ending == ".glsl" || stage_of_ending(path)) {
    Result<spirv::Module> module = compile_glsl_file(LW_TRY(read()), for_glsl);
    if (!module) return with_assumed_stage(std::move(module).error(), path, options);
    return module;
  }

  if (ending == ".tgsi") {
    return tgsi::compile(LW_TRY(read()),
                         {.env = options.env, .stage = options.stage, .has_debug_info = options.has_debug_info});
  }
  if (ending == ".rs" || ending == ".rscript") {
    rs::Compiled script = LW_TRY(
        rs::compile(LW_TRY(read()), {options.env, options.defines, options.include_folders, options.has_debug_info}));
    script::attach(script.module, script.description);
    return std::move(script.module);
  }
  return error(file, "a shader's name must end in .comp, .vert, .frag, .glsl, .tgsi, .rs, .spv or .spvasm");
}

Result<spirv::Module> validated(spirv::Module module, const fs::path& path, const LoadOptions& options) {
  const bool is_our_own = !lower_case_ending(path).starts_with(".spv");
  if (is_our_own && module.id_bound() > most_ids_checked_again) {
    if (!options.will_run) return module;
    // A device would refuse it too, but only after the validator's long work.
    for (const spirv::Instruction& entry : module.section(spirv::Section::entry_points)) {
      LW_TRY(spirv::check_inlined_size(module, entry.id_operand(1)));
    }
  }
  if (Result<> valid = spirv::validate(module); !valid) return located(valid.error(), in_file(path.string()));
  if (options.needs_lines && !is_our_own) return spirv::with_lines(std::move(module), path.string());
  return module;
}

}  // namespace

Result<spirv::Module> load_module(const fs::path& path, const LoadOptions& options) {
  if (lower_case_ending(path) != ".spv") {
    return validated(LW_TRY(compile_by_ending(path, [&] { return read_source(path); }, options)), path, options);
  }
  const std::vector<std::byte> bytes = LW_TRY(read_file(path, limits::source_bytes));
  return validated(LW_TRY(spirv::read_binary(bytes, in_file(path.string()))), path, options);
}

Result<spirv::Module> load_text(const fs::path& name, std::string_view text, const LoadOptions& options) {
  if (lower_case_ending(name) == ".spv")
    return error(in_file(name.string()), "a .spv file is not text; assembly ends in .spvasm");
  if (text.size() > limits::source_bytes) {
    return error(in_file(name.string()), "it is larger than the limit of {} MiB", limits::source_bytes >> 20);
  }
  return validated(
      LW_TRY(compile_by_ending(name, [&] { return make_source(name.string(), text); }, options)), name, options);
}

std::optional<glsl::Options> glsl_options_of(const fs::path& path, const spirv::Module& module,
                                             const LoadOptions& options) {
  Result<glsl::Options> found = glsl_options(path, options);
  if (!found || (lower_case_ending(path) != ".glsl" && !stage_of_ending(path))) return std::nullopt;
  found->stage = spirv::entry_points(module).front().stage;
  return std::move(found).value();
}

Result<glsl::Expression> load_expression(const fs::path& path, const std::string& text, const LoadOptions& options) {
  for (const char* other : {".spv", ".spvasm", ".amber", ".tgsi", ".rs", ".rscript"}) {
    if (lower_case_ending(path) == other) return error(in_file(path.string()), "an expression needs a file of GLSL");
  }
  const glsl::Options for_glsl = LW_TRY(glsl_options(path, options));
  Result<glsl::Expression> expression = glsl::compile_expression(LW_TRY(read_source(path)), for_glsl, text);
  if (!expression) return with_assumed_stage(std::move(expression).error(), path, options);
  LW_TRY(located(spirv::validate(expression->module), in_file(path.string())));
  return expression;
}

std::optional<spv::ExecutionModel> stage_named(std::string_view name) {
  if (name == "comp" || name == "compute") return spv::ExecutionModel::GLCompute;
  if (name == "vert" || name == "vertex") return spv::ExecutionModel::Vertex;
  if (name == "frag" || name == "fragment") return spv::ExecutionModel::Fragment;
  return std::nullopt;
}

}  // namespace lanewise
