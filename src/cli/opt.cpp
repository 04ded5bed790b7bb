// lanewise opt: SPIR-V passes, with validation after each.
#include <lanewise/passes.h>

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "cli/commands.h"
#include "cli/supervisor.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"

namespace lanewise::cli {
namespace {

// The only pass that takes a module which Vulkan does not.
constexpr std::string_view addressing_pass = "logical-access-chains";

struct RequestedPass {
  std::string name;
  spirv::Pass pass;
};

void print_passes() {
  for (const passes::PassInfo& pass : passes::list_passes()) {
    const std::string usage = fmt::format("{}{}{}", pass.name, pass.arguments.empty() ? "" : "=", pass.arguments);
    print(fmt::format("{:<26}{}\n", usage, pass.summary));
  }
}

Result<std::vector<RequestedPass>> requested_passes(const std::vector<std::string>& lists) {
  std::vector<RequestedPass> requested;
  for (const std::string& list : lists) {
    for (size_t start = 0; start <= list.size();) {
      const std::string request = list.substr(start, list.find(',', start) - start);
      requested.push_back({request.substr(0, request.find('=')), LW_TRY(passes::find_pass(request))});
      start += request.size() + 1;
    }
  }
  return requested;
}

// SPIR-V is not yet validated, and assembly keeps the version that its heading names.
Result<spirv::Module> read_for_passes(const OptArguments& arguments) {
  const std::string& file = arguments.shader.file;
  const std::string ending = lower_case_ending(file);
  const bool is_spirv = ending == ".spv" || ending == ".spvasm";
  if (!is_spirv || !arguments.shader.shader.empty()) return load_shader(arguments.shader, arguments.source);

  const job::JobOptions options = LW_TRY(job_options(arguments.source));
  if (ending == ".spvasm") return spirv::read_text(LW_TRY(read_source(file)), options.env);
  const std::vector<std::byte> bytes = LW_TRY(read_file(file, limits::source_bytes));
  return spirv::read_binary(bytes, in_file(file));
}

Result<> run_passes(spirv::Module& module, std::span<const RequestedPass> requested) {
  const Result<> valid = spirv::validate(module);
  if (!valid) {
    Error problem = valid.error();
    if (problem.failure != Failure::unsupported || !module.has_capability(spv::Capability::Addresses)) return problem;
    if (requested.empty()) return {};
    if (requested.front().name != addressing_pass) {
      problem.diagnostics.push_back({Severity::note, {}, fmt::format("run '{}' first", addressing_pass)});
      return problem;
    }
    LW_TRY(requested.front().pass(module));
    requested = requested.subspan(1);
  }
  if (requested.empty()) return {};

  spirv::PassQueue queue;
  for (const RequestedPass& each : requested) queue.add(each.name, each.pass);
  LW_TRY(queue.validate_each().run(module));
  return {};
}

Result<spirv::Module> module_after_passes(const OptArguments& arguments) {
  const std::vector<RequestedPass> requested = LW_TRY(requested_passes(arguments.passes));
  const Supervisor supervisor(arguments.shader.file, arguments.timeout);
  spirv::Module module = LW_TRY(read_for_passes(arguments));
  LW_TRY(run_passes(module, requested));
  return module;
}

}  // namespace

Result<Status> opt(const OptArguments& arguments) {
  if (arguments.list) {
    print_passes();
    return Status::success;
  }
  const std::string& output = arguments.output;
  if (arguments.shader.file.empty() || output.empty()) return error({}, "opt takes a FILE and -o OUT, or --list");
  const std::string ending = lower_case_ending(output);
  if (output != "-" && ending != ".spv" && ending != ".spvasm") {
    return error(in_file(output), "the output's name must end in .spv or .spvasm");
  }
  if (output != "-") LW_TRY(check_writable(output));

  const spirv::Module module = LW_TRY(module_after_passes(arguments));
  if (output == "-") {
    print(spirv::write_text(module));
  } else if (ending == ".spvasm") {
    LW_TRY(write_whole(output, spirv::write_text(module)));
  } else {
    const std::vector<uint32_t> words = spirv::write_binary(module);
    LW_TRY(write_whole(output, std::as_bytes(std::span(words))));
  }
  return Status::success;
}

}  // namespace lanewise::cli
