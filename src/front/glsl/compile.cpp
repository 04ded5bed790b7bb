#include "front/glsl/compile.h"

#include "base/error.h"
#include "front/glsl/check/link.h"
#include "front/glsl/compilation.h"
#include "front/glsl/emit/emit.h"
#include "front/glsl/parse/parser.h"
#include "spirv/grammar.h"
#include "spirv/nesting.h"

namespace lanewise::glsl {

Compilation::Compilation(const Options& given)
    : options(given), report(places), context(report, language, unit), preprocessor(places, report, language, options) {
  language.env = options.env;
  language.stage = options.stage == spv::ExecutionModel::Vertex     ? in_vertex
                   : options.stage == spv::ExecutionModel::Fragment ? in_fragment
                                                                    : in_compute;
}

void Compilation::read_shader(const std::shared_ptr<const Source>& source) {
  if (language.stage == in_compute && options.stage != spv::ExecutionModel::GLCompute) {
    places.open(source);
    report.refuse({}, fmt::format("{} shaders are not supported",
                                  spirv::enumerant_name("ExecutionModel", static_cast<uint32_t>(options.stage))));
    throw GiveUp();
  }
  const TokenStream stream = preprocessor.read_shader(source);
  if (language.is_es && language.stage == in_fragment)
    context.precisions[numeric_type(Scalar::i32)] = Precision::medium;
  Parser(context, stream).read_shader();
}

Result<spirv::Module> Compilation::finish(Function& entry, bool is_expression) {
  unit.uses_vulkan_memory_model |= preprocessor.pragmas().use_vulkan_memory_model;
  if (report.error_count() == 0) link(context, entry, is_expression);
  if (report.error_count() != 0) throw GiveUp();
  spirv::Module module =
      emit(unit, {language, preprocessor.pragmas(), options.has_debug_info, is_expression}, places, report);
  // With GL_EXT_spirv_intrinsics, a shader can spell out anything.
  LW_TRY(unit.instructions.empty() ? spirv::check_nesting(module) : spirv::validate(module));
  return module;
}

Error Compilation::failure() {
  if (const std::optional<Token>& lacking = preprocessor.lacking_extension()) {
    report.refuse(lacking->place, fmt::format("the extension {} is not supported", lacking->text));
  }
  return report.outcome();
}

Result<spirv::Module> compile(const std::shared_ptr<const Source>& source, const Options& options) {
  Compilation compilation(options);
  try {
    compilation.read_shader(source);
    const Symbol* main = compilation.context.scopes.find("main");
    if (main != nullptr && !main->functions.empty() && main->functions[0]->body != nullptr) {
      if (compilation.language.stage == in_compute)
        compilation.context.require({}, {420, 0, {Extension::ARB_compute_shader}}, "a compute shader");
      return compilation.finish(*main->functions[0], false);
    }
    if (compilation.report.error_count() == 0) compilation.report.error({}, "the shader has no 'void main()'");
    return compilation.failure();
  } catch (const GiveUp&) {
    return compilation.failure();
  }
}

}  // namespace lanewise::glsl
