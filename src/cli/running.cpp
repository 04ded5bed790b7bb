#include "cli/running.h"

#include <map>

#include "base/error.h"
#include "base/files.h"
#include "cli/job_files.h"
#include "cli/supervisor.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"
#include "job/script/run_script.h"
#include "script/metadata.h"

namespace lanewise::cli {
namespace {

std::optional<std::string_view> flag_for_one_shader(const RunArguments& arguments) {
  if (!arguments.inputs.empty()) return "--in";
  if (!arguments.outputs.empty()) return "--out";
  if (!arguments.settings.empty()) return "--set";
  if (!arguments.calls.empty()) return "--invoke";
  if (arguments.size) return "--size";
  if (arguments.groups) return "--groups";
  if (!arguments.shader.entry.empty()) return "--entry";
  if (!arguments.shader.stage.empty()) return "--stage";
  return std::nullopt;
}

Result<job::ShaderRequest> parse_request(const RunArguments& arguments) {
  job::ShaderRequest request = {.entry = arguments.shader.entry};
  for (const std::string& text : arguments.inputs) request.inputs.push_back(LW_TRY(job::parse_input(text)));
  for (const std::string& text : arguments.outputs) request.outputs.push_back(LW_TRY(job::parse_output(text)));
  for (const std::string& text : arguments.settings) request.settings.push_back(LW_TRY(job::parse_setting(text)));
  if (arguments.size) request.size = LW_TRY(job::parse_counts("--size", *arguments.size));
  if (arguments.groups) request.groups = LW_TRY(job::parse_counts("--groups", *arguments.groups));
  return request;
}

Result<std::vector<job::OutputBytes>> compute_outputs(const RunArguments& arguments, const job::ShaderRequest& request,
                                                      const DeviceFlags& flags, std::vector<job::Snapshot>* results) {
  Supervisor supervisor(arguments.shader.file, flags.timeout, flags.shows_progress);
  const std::unique_ptr<Device> device = LW_TRY(open_device(flags));
  const spirv::Module module = LW_TRY(load_shader(arguments.shader, arguments.source));
  const job::RunOptions options = supervisor.run_options(flags.code.subgroup_size, results);
  std::vector<job::Invocation> calls;
  for (const std::string& text : arguments.calls) calls.push_back(LW_TRY(job::parse_invocation(text)));
  if (script::is_script(module)) return supervisor.explain(job::run_script(module, *device, request, calls, options));
  if (!calls.empty()) return error(module.origin(), "--invoke is for RenderScript");
  return supervisor.explain(job::run_shader(module, *device, request, options));
}

}  // namespace

Result<> check_run_arguments(const RunArguments& arguments) {
  const std::string& file = arguments.shader.file;
  if (const auto flag = flag_for_one_shader(arguments); flag && is_job(file)) {
    return error(in_file(file), "{} is for one shader; a job says for itself what to run", *flag);
  }
  if (std::error_code ignored; lower_case_ending(file).empty() && std::filesystem::is_directory(file, ignored)) {
    return error(in_file(file), "it is a folder").note({}, "'lanewise test' runs the jobs in one, also with --check");
  }
  const job::ShaderRequest request = LW_TRY(parse_request(arguments));
  std::map<std::filesystem::path, const job::Transfer*> written;
  for (const job::Transfer& output : request.outputs) {
    if (output.is_printed()) continue;
    LW_TRY(check_writable(output.file));
    const auto [earlier, is_new] = written.try_emplace(output.file.lexically_normal(), &output);
    if (is_new) continue;
    return error(earlier->second->place(), "both '{}' and '{}' would be written to it", earlier->second->name,
                 output.name);
  }
  return {};
}

void prepare_for_tool(RunArguments& arguments) {
  if (!arguments.device.name.empty() && arguments.device.name != "reference") {
    print_error(fmt::format("note: this runs on the reference device, and not on '{}'\n", arguments.device.name));
  }
  arguments.device.name = "reference";
  arguments.source.is_inspected = true;
}

Result<RunOutcome> run_once(const RunArguments& arguments, const DeviceFlags& device,
                            std::vector<job::Snapshot>* results) {
  const std::string& file = arguments.shader.file;
  if (is_job(file))
    return RunOutcome{LW_TRY(run_job_file(file, LW_TRY(job_options(arguments.source, device)), device, results))};
  return RunOutcome{.outputs = LW_TRY(compute_outputs(arguments, LW_TRY(parse_request(arguments)), device, results))};
}

Result<> deliver(const RunArguments& arguments, const RunOutcome& outcome) {
  if (const std::optional<job::RunSummary>& summary = outcome.summary) {
    print(fmt::format("{}: {} dispatch{} run, {} expectation{} met\n", arguments.shader.file, summary->dispatches,
                      summary->dispatches == 1 ? "" : "es", summary->expectations,
                      summary->expectations == 1 ? "" : "s"));
  }
  const job::ShaderRequest request = LW_TRY(parse_request(arguments));
  const std::vector<job::OutputBytes>& outputs = outcome.outputs;
  // Files come first, because a reader of what is printed may close the pipe and so end this process.
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!request.outputs[index].is_printed()) LW_TRY(write_whole(request.outputs[index].file, outputs[index]));
  }
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (request.outputs[index].is_printed()) print(outputs[index]);
  }
  return {};
}

}  // namespace lanewise::cli
