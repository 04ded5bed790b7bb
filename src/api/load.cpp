#include "api/load.h"

#include "base/error.h"
#include "base/files.h"
#include "front/glsl/compile.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

std::optional<spv::ExecutionModel> stage_of_ending(const fs::path& path) {
  const std::string ending = lower_case_ending(path);
  return ending.empty() ? std::nullopt : stage_named(ending.substr(1));
}

bool ends_as_unsupported_stage(const fs::path& path) {
  const std::string ending = lower_case_ending(path);
  for (const char* stage :
       {".geom", ".tesc", ".tese", ".mesh", ".task", ".rgen", ".rint", ".rahit", ".rchit", ".rmiss", ".rcall"}) {
    if (ending == stage) return true;
  }
  return false;
}

Result<spirv::Module> load_glsl(const fs::path& path, spv::ExecutionModel stage, const LoadOptions& options) {
  std::shared_ptr<const Source> source = LW_TRY(read_source(path));
  return glsl::compile(std::move(source), {.stage = options.stage.value_or(stage),
                                           .env = options.env,
                                           .defines = options.defines,
                                           .include_folders = options.include_folders});
}

Result<spirv::Module> load_by_ending(const fs::path& path, const LoadOptions& options) {
  const Location file = in_file(path.string());
  const std::string ending = lower_case_ending(path);
  if (ending == ".spv") {
    const std::vector<std::byte> bytes = LW_TRY(read_file(path));
    return spirv::read_binary(bytes, file);
  }
  if (ending == ".spvasm") return spirv::read_text(LW_TRY(read_source(path)), options.env);

  const fs::path names_stage = ending == ".glsl" ? path.stem() : path;
  if (ends_as_unsupported_stage(names_stage)) {
    return unsupported(file, "only compute, vertex and fragment shaders are supported");
  }
  const std::optional<spv::ExecutionModel> stage = stage_of_ending(names_stage);
  if (stage || ending == ".glsl") return load_glsl(path, stage.value_or(spv::ExecutionModel::GLCompute), options);

  if (ending == ".tgsi") return unsupported(file, "TGSI is not supported");
  if (ending == ".rs" || ending == ".rscript") return unsupported(file, "RenderScript is not supported");
  return error(file, "a shader's name must end in .comp, .vert, .frag, .glsl, .spv or .spvasm");
}

}  // namespace

Result<spirv::Module> load_module(const fs::path& path, const LoadOptions& options) {
  spirv::Module module = LW_TRY(load_by_ending(path, options));
  if (Result<> valid = spirv::validate(module); !valid) return located(valid.error(), in_file(path.string()));
  return module;
}

std::optional<spv::ExecutionModel> stage_named(std::string_view name) {
  if (name == "comp" || name == "compute") return spv::ExecutionModel::GLCompute;
  if (name == "vert" || name == "vertex") return spv::ExecutionModel::Vertex;
  if (name == "frag" || name == "fragment") return spv::ExecutionModel::Fragment;
  return std::nullopt;
}

}  // namespace lanewise
