#include "cli/debugging.h"

#include <filesystem>

#include "amber/script.h"
#include "api/shadertoy.h"
#include "base/error.h"
#include "cli/checking.h"
#include "cli/running.h"
#include "debug/texts.h"
#include "job/shader/request.h"

namespace lanewise::cli {
namespace {

Result<std::vector<debug::Target::Shader>> shaders_of(const RunArguments& arguments) {
  std::vector<debug::Target::Shader> shaders;
  if (is_job(arguments.shader.file)) {
    job::Job job = LW_TRY(job::load_job(arguments.shader.file, LW_TRY(job_options(arguments.source))));
    for (job::JobShader& shader : job.shaders) {
      shaders.push_back(
          {std::move(shader.module), std::move(shader.glsl), job.script->shaders[shaders.size()].is_passthrough});
    }
    return shaders;
  }
  spirv::Module module = LW_TRY(load_shader(arguments.shader, arguments.source));
  std::optional<glsl::Options> options =
      glsl_options_of(arguments.shader.file, module, LW_TRY(load_options(arguments.shader, arguments.source)));
  const bool is_wrapped = is_shadertoy(module);
  shaders.push_back({std::move(module), std::move(options), is_wrapped});
  return shaders;
}

std::filesystem::file_time_type time_written(const std::string& file) {
  std::error_code ignored;
  return std::filesystem::last_write_time(file, ignored);
}

// Each pass through the program reads them, and a pipe would then be empty or block.
Result<> check_rereadable(const RunArguments& run) {
  std::vector<std::string> files = {run.shader.file};
  for (const std::string& text : run.inputs) files.push_back(LW_TRY(job::parse_input(text)).file);
  for (const std::string& file : files) {
    std::error_code ignored;
    if (std::filesystem::is_other(file, ignored))
      return error(in_file(file), "the debugger reads its files more than once, so this must be a regular file");
  }
  return {};
}

Result<std::optional<debug::Choice>> choice_of(const DebugArguments& arguments) {
  using enum spv::ExecutionModel;
  if (!arguments.invocation.empty()) return debug::Choice{LW_TRY(debug::parse_coordinates(arguments.invocation))};
  if (!arguments.pixel.empty()) return debug::Choice{LW_TRY(debug::parse_coordinates(arguments.pixel)), Fragment};
  if (!arguments.vertex.empty()) return debug::Choice{LW_TRY(debug::parse_coordinates(arguments.vertex)), Vertex};
  return std::nullopt;
}

}  // namespace

Result<debug::Target> debug_target(const DebugArguments& arguments) {
  RunArguments run = arguments.run;
  if (!run.compare.empty()) return error({}, "--compare is for 'run' and 'check'");
  // The time would run on while the user thinks.
  run.device.timeout = 0;
  run.device.shows_progress = false;
  prepare_for_tool(run);
  LW_TRY(check_run_arguments(run));
  LW_TRY(check_rereadable(run));

  const auto outcome = std::make_shared<RunOutcome>();
  const auto run_under = [run, outcome, written = time_written(run.shader.file)](reference::Tool& tool) -> Result<> {
    // Going back runs it again, which must do the same.
    if (time_written(run.shader.file) != written)
      return error(in_file(run.shader.file), "the file has changed, so the debugger must be started again");
    DeviceFlags device = run.device;
    device.tool = &tool;
    *outcome = LW_TRY(run_once(run, device));
    return {};
  };
  return debug::Target{.shaders = LW_TRY(shaders_of(run)),
                       .run = run_under,
                       .finish = [run, outcome] { return deliver(run, *outcome); },
                       .choice = LW_TRY(choice_of(arguments)),
                       .keeps_dispatch_order = arguments.keeps_dispatch_order,
                       .stops_at_findings = arguments.stops_at_findings,
                       .stops_at_non_finite = arguments.check.finds_non_finite,
                       .suppressions = LW_TRY(load_suppressions(arguments.check))};
}

}  // namespace lanewise::cli
