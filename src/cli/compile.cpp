// lanewise compile: a shader as SPIR-V, or as the code that the CPU device makes of it.
#include <lanewise/passes.h>

#include "base/error.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/supervisor.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"
#include "job/shader/specialization.h"

namespace lanewise::cli {
namespace {

enum class Form : uint8_t { binary, text, lane_ir, llvm_ir, assembly };

// "-" and "-.ll" are printed.
bool is_printed(const std::filesystem::path& output) { return !output.has_parent_path() && output.stem() == "-"; }

Result<Form> form_of(const std::string& output) {
  const std::string ending = lower_case_ending(output);
  if (ending == ".spv") return Form::binary;
  if (ending == ".spvasm" || output == "-") return Form::text;
  if (ending == ".lane") return Form::lane_ir;
  if (ending == ".ll") return Form::llvm_ir;
  if (ending == ".s") return Form::assembly;
  if (ending == ".o") return unsupported(in_file(output), "object files are not supported");
  return error(in_file(output), "the output's name must end in .spv, .spvasm, .lane, .ll or .s");
}

Result<KernelOptions> kernel_options(const spirv::Module& module, const CompileArguments& arguments) {
  std::vector<job::Setting> settings;
  for (const std::string& text : arguments.settings) settings.push_back(LW_TRY(job::parse_setting(text)));
  KernelOptions options = {.entry = arguments.shader.entry,
                           .specialization = LW_TRY(job::take_specialization(module, settings)),
                           .subgroup_size = arguments.code.subgroup_size};
  if (settings.empty()) return options;
  return error(module.origin(), "the shader has no specialisation constant '{}'", settings.front().name);
}

Result<std::string> translate(const CompileArguments& arguments, Form form) {
  const Supervisor supervisor(arguments.shader.file, arguments.timeout);
  spirv::Module module = LW_TRY(load_shader(arguments.shader, arguments.source));
  const KernelOptions options = LW_TRY(kernel_options(module, arguments));
  if (form == Form::binary || form == Form::text) {
    if (!options.entry.empty()) LW_TRY(spirv::find_entry_point(module, options.entry));
    if (!options.specialization.empty()) LW_TRY(passes::specialize(module, options.specialization));
  }

  const auto listing = [&](cpu::Listing kind) { return cpu::list_code(module, options, arguments.code.cpu, kind); };
  switch (form) {
    case Form::binary: {
      const std::vector<uint32_t> words = spirv::write_binary(module);
      return std::string(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
    }
    case Form::text: return spirv::write_text(module);
    case Form::lane_ir: return listing(cpu::Listing::lane_ir);
    case Form::llvm_ir: return listing(cpu::Listing::llvm_ir);
    case Form::assembly: return listing(cpu::Listing::assembly);
  }
  LW_UNREACHABLE();
}

}  // namespace

Result<Status> compile(const CompileArguments& arguments) {
  const Form form = LW_TRY(form_of(arguments.output));
  const bool printed = is_printed(arguments.output);
  if (!printed) LW_TRY(check_writable(arguments.output));

  const std::string bytes = LW_TRY(translate(arguments, form));
  if (printed) {
    print(bytes);
  } else {
    LW_TRY(write_whole(arguments.output, bytes));
  }
  return Status::success;
}

}  // namespace lanewise::cli
