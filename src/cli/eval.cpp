// lanewise eval: the value of a GLSL expression that may use what a file declares.
#include <fmt/format.h>

#include "api/load.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/json_text.h"
#include "cli/supervisor.h"
#include "cli/terminal.h"
#include "job/shader/run_shader.h"
#include "spirv/scalar_text.h"

namespace lanewise::cli {
namespace {

using spirv::ValueLayout;

Json value_json(const ValueLayout& layout, const std::byte* bytes) {
  if (layout.scalar) return scalar_json(format_scalar(*layout.scalar, bytes));
  Json whole;
  for (uint32_t index = 0; index < layout.part_count(); ++index) {
    const ValueLayout& part = layout.part(index);
    (part.name.empty() ? whole.emplace_back() : whole[part.name]) = value_json(part, bytes + layout.offset_of(index));
  }
  return whole;
}

Result<job::ShaderRequest> request_of(const EvalArguments& arguments, const glsl::Expression& expression) {
  job::ShaderRequest request = {.groups = {1}};
  for (const std::string& text : arguments.inputs) request.inputs.push_back(LW_TRY(job::parse_input(text)));
  for (const std::string& text : arguments.settings) request.settings.push_back(LW_TRY(job::parse_setting(text)));
  if (expression.result.type != "void") {
    request.outputs = {{.name = fmt::format("{}.{}", expression.set, glsl::Expression::result_binding)}};
  }
  return request;
}

Result<std::string> evaluate(const EvalArguments& arguments) {
  Supervisor supervisor(arguments.shader.file, arguments.device.timeout);
  const LoadOptions options = LW_TRY(load_options(arguments.shader, arguments.source));
  const glsl::Expression expression = LW_TRY(load_expression(arguments.shader.file, arguments.expression, options));
  const job::ShaderRequest request = LW_TRY(request_of(arguments, expression));
  const std::unique_ptr<Device> device = LW_TRY(open_device(arguments.device));
  const std::vector<job::OutputBytes> outputs = LW_TRY(supervisor.explain(job::run_shader(
      expression.module, *device, request, supervisor.run_options(arguments.device.code.subgroup_size))));

  const ValueLayout& layout = expression.result;
  const auto* bytes = outputs.empty() ? nullptr : reinterpret_cast<const std::byte*>(outputs[0].data());
  if (arguments.json) return json_text({{"type", layout.type}, {"value", value_json(layout, bytes)}});
  return layout.type + (outputs.empty() ? "" : " " + value_text(layout, bytes)) + "\n";
}

}  // namespace

Result<Status> eval(const EvalArguments& arguments) {
  print(LW_TRY(evaluate(arguments)));
  return Status::success;
}

}  // namespace lanewise::cli
