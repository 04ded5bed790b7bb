// The only file that knows glslang's interface.
#include "front/glsl/compile.h"

#include <algorithm>
#include <mutex>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "base/error.h"
#include "base/limits.h"
#include "front/glsl/amd.h"
#include "front/glsl/log.h"
#include "spirv/grammar.h"
#include "spirv/lines.h"

namespace lanewise::glsl {
namespace {

constexpr int version_if_unstated = 450;
constexpr int vulkan_dialect = 100;
constexpr auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);

class Includer final : public glslang::TShader::Includer {
 public:
  explicit Includer(SourceSet& sources) : sources_(sources) {}

  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return include(name, includer, depth);
  }
  IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
    return include(name, "", depth);
  }
  void releaseInclude(IncludeResult* result) override { delete result; }

  // Says why an #include failed, where glslang says only that it did.
  Error explain(Error failed) const {
    if (!failure_) return failed;
    return located(*failure_, failed.diagnostics.front().location);
  }

 private:
  IncludeResult* include(std::string_view name, std::string_view includer, size_t depth) {
    // glslang carries on after a failure, which takes forever in a file that includes itself twice.
    if (failure_) return nullptr;
    const auto source = find(name, includer, depth);
    if (source) return new IncludeResult((*source)->name, (*source)->text.data(), (*source)->text.size(), nullptr);
    failure_ = source.error();
    return nullptr;
  }

  Result<std::shared_ptr<const Source>> find(std::string_view name, std::string_view includer, size_t depth) {
    if (depth > limits::include_depth) {
      return error({}, "includes nest deeper than the limit of {}", limits::include_depth);
    }
    if (++count_ > limits::includes) return error({}, "there are more includes than the limit of {}", limits::includes);
    return sources_.include(name, includer);
  }

  SourceSet& sources_;
  uint32_t count_ = 0;
  std::optional<Error> failure_;
};

Result<EShLanguage> language_of(spv::ExecutionModel stage, const Location& origin) {
  switch (stage) {
    case spv::ExecutionModel::Vertex: return EShLangVertex;
    case spv::ExecutionModel::TessellationControl: return EShLangTessControl;
    case spv::ExecutionModel::TessellationEvaluation: return EShLangTessEvaluation;
    case spv::ExecutionModel::Geometry: return EShLangGeometry;
    case spv::ExecutionModel::Fragment: return EShLangFragment;
    case spv::ExecutionModel::GLCompute: return EShLangCompute;
    default:
      return unsupported(origin, "{} shaders are not supported",
                         spirv::enumerant_name("ExecutionModel", static_cast<uint32_t>(stage)));
  }
}

bool is_identifier(std::string_view name) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_letter);
}

Result<std::string> preamble_of(const Options& options) {
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string_view define : options.defines) {
    const size_t equals = define.find('=');
    const std::string_view head = define.substr(0, equals);
    const std::string_view value = equals == std::string_view::npos ? "1" : define.substr(equals + 1);
    if (!is_identifier(head.substr(0, head.find('('))) || define.find_first_of("\r\n") != std::string_view::npos ||
        value.ends_with('\\')) {
      return error({}, "the definition '{}' is not NAME or NAME=VALUE on one line", define);
    }
    preamble += fmt::format("#define {} {}\n", head, value);
  }
  return preamble;
}

void set_target(glslang::TShader& shader, spirv::TargetEnv env) {
  const int vulkan = glslang::EShTargetVulkan_1_0 | env.vulkan_minor << 12;
  shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, vulkan_dialect);
  shader.setEnvClient(glslang::EShClientVulkan, static_cast<glslang::EShTargetClientVersion>(vulkan));
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(spirv::version_word(1, env.spirv_minor)));
  shader.setAutoMapBindings(true);
  shader.setAutoMapLocations(true);
}

TBuiltInResource resource_limits() {
  TBuiltInResource resources = *GetDefaultResources();
  resources.maxComputeWorkGroupSizeX = limits::workgroup_invocations;
  resources.maxComputeWorkGroupSizeY = limits::workgroup_invocations;
  resources.maxComputeWorkGroupSizeZ = limits::workgroup_invocations;
  return resources;
}

Result<std::vector<uint32_t>> generate(glslang::TIntermediate& tree, const std::shared_ptr<const Source>& source) {
  tree.setSourceFile(source->name.c_str());
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  spv::SpvBuildLogger logger;
  std::vector<uint32_t> words;
  glslang::GlslangToSpv(tree, words, &logger, &options);

  const std::string log = logger.getAllMessages();
  const size_t gap = std::min(log.find("Missing functionality"), log.find("error: "));
  if (gap == std::string::npos) return words;
  return unsupported({source}, "glslang cannot make SPIR-V of this: {}", log.substr(gap, log.find('\n', gap) - gap));
}

Result<std::vector<uint32_t>> run_glslang(SourceSet& sources, const Options& options) {
  static std::once_flag initialized;
  std::call_once(initialized, glslang::InitializeProcess);

  const std::shared_ptr<const Source>& source = sources.main();
  const EShLanguage language = LW_TRY(language_of(options.stage, {source}));
  const std::string_view text = spirv::lines_of(source->text, options.first_line, options.line_count);
  const std::string preamble = LW_TRY(preamble_of(options)).append(amd_preamble(text));
  const char* const start = text.data();
  const char* const name = source->name.c_str();
  const int length = static_cast<int>(text.size());

  glslang::TShader shader(language);
  shader.setStringsWithLengthsAndNames(&start, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  set_target(shader, options.env);
  const TBuiltInResource resources = resource_limits();
  Includer includer(sources);
  if (!shader.parse(&resources, version_if_unstated, false, rules, includer)) {
    return includer.explain(errors_in_log(shader.getInfoLog(), sources));
  }

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules) || !program.mapIO()) return errors_in_log(program.getInfoLog(), sources);
  return generate(*program.getIntermediate(language), source);
}

void count_lines_in_whole(spirv::Module& module, spirv::InstructionList& list, const SourceSet& sources) {
  for (spirv::Instruction& line : list) {
    if (line.opcode() != spv::Op::OpLine) continue;
    const std::string file = module.at(line.id_operand(0)).string_operand(0);
    module.set_operand(line, 1, sources.line_in_whole(file, line.operand(1)));
  }
}

void count_lines_in_whole(spirv::Module& module, const SourceSet& sources) {
  count_lines_in_whole(module, module.section(spirv::Section::globals), sources);
  for (spirv::Function& function : module.functions()) {
    count_lines_in_whole(module, function.header(), sources);
    for (spirv::Block& block : function.blocks()) {
      count_lines_in_whole(module, block.instructions(), sources);
      count_lines_in_whole(module, block.trailer(), sources);
    }
    count_lines_in_whole(module, function.trailer(), sources);
  }
}

void attach_sources(spirv::Module& module, const SourceSet& sources) {
  for (const spirv::Instruction& file : module.section(spirv::Section::debug)) {
    if (file.opcode() != spv::Op::OpString) continue;
    if (auto source = sources.find(file.string_operand(0))) module.set_source(file.result(), std::move(source));
  }
}

}  // namespace

Result<spirv::Module> compile(std::shared_ptr<const Source> source, const Options& options) {
  SourceSet sources(std::move(source), options);
  const std::vector<uint32_t> words = LW_TRY(run_glslang(sources, options));
  spirv::Module module = LW_TRY(spirv::read_binary(std::as_bytes(std::span(words)), {sources.main()}));
  if (options.first_line > 1) count_lines_in_whole(module, sources);
  attach_sources(module, sources);
  complete_amd_declarations(module);
  return module;
}

}  // namespace lanewise::glsl
