// lanewise eval: the value of a GLSL expression that may use what a file declares.
#include <algorithm>
#include <cmath>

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

// So that a float written to six digits is right.
constexpr job::Allowance usual_allowance = {.amount = 1e-5, .is_relative = true};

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

struct Evaluated {
  ValueLayout layout;
  Json value;
  std::string text;  // with its type
};

Result<Evaluated> evaluate(const EvalArguments& arguments, const std::string& text) {
  Supervisor supervisor(arguments.shader.file, arguments.device.timeout);
  const LoadOptions options = LW_TRY(load_options(arguments.shader, arguments.source));
  const glsl::Expression expression = LW_TRY(load_expression(arguments.shader.file, text, options));
  const job::ShaderRequest request = LW_TRY(request_of(arguments, expression));
  const std::unique_ptr<Device> device = LW_TRY(open_device(arguments.device));
  const std::vector<job::OutputBytes> outputs = LW_TRY(supervisor.explain(job::run_shader(
      expression.module, *device, request, supervisor.run_options(arguments.device.code.subgroup_size))));

  const ValueLayout& layout = expression.result;
  const auto* bytes = outputs.empty() ? nullptr : reinterpret_cast<const std::byte*>(outputs[0].data());
  return Evaluated{layout, value_json(layout, bytes),
                   layout.type + (outputs.empty() ? "" : " " + value_text(layout, bytes))};
}

bool agree(const ValueLayout& layout, const Json& actual, const Json& expected, std::optional<job::Allowance> given) {
  if (actual == expected) return true;
  if (layout.scalar) {
    if (!actual.is_number() || !expected.is_number()) return false;
    if (!given && layout.scalar->kind != spirv::ScalarKind::floating_point) return false;
    const auto [amount, is_relative] = given.value_or(usual_allowance);
    const double scale = is_relative ? std::max(std::abs(actual.get<double>()), std::abs(expected.get<double>())) : 1;
    return std::abs(actual.get<double>() - expected.get<double>()) <= amount * scale;
  }
  if (actual.type() != expected.type() || actual.size() != expected.size()) return false;
  auto wanted = expected.begin();
  uint32_t index = 0;
  return std::ranges::all_of(actual,
                             [&](const Json& part) { return agree(layout.part(index++), part, *wanted++, given); });
}

}  // namespace

Result<Status> eval(const EvalArguments& arguments) {
  std::optional<job::Allowance> tolerance;
  if (!arguments.tolerance.empty()) tolerance = LW_TRY(job::Allowance::parse(arguments.tolerance));
  const Evaluated actual = LW_TRY(evaluate(arguments, arguments.expression));
  if (arguments.expected) {
    const Evaluated expected = LW_TRY(evaluate(arguments, *arguments.expected));
    if (!agree(actual.layout, actual.value, expected.value, tolerance)) {
      return failure(Failure::wrong_result, in_file(arguments.shader.file), "{} is {}, expected {}",
                     arguments.expression, actual.text, expected.text);
    }
  }
  print(arguments.json ? json_text({{"type", actual.layout.type}, {"value", actual.value}}) : actual.text + "\n");
  return Status::success;
}

}  // namespace lanewise::cli
