// lanewise compile: a shader as SPIR-V, as the code that the CPU device makes of it, or as an object file.
#include <lanewise/passes.h>

#include "back/cpu/explain.h"
#include "back/cpu/object/c_names.h"
#include "back/cpu/object/object.h"
#include "base/error.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/supervisor.h"
#include "cli/terminal.h"
#include "cli/whole_files.h"
#include "job/shader/fixed_bindings.h"
#include "job/shader/specialization.h"

namespace lanewise::cli {
namespace {

enum class Form : uint8_t { none, binary, text, lane_ir, llvm_ir, assembly, object };

// "-" and "-.ll" are printed.
bool is_printed(const std::filesystem::path& output) { return !output.has_parent_path() && output.stem() == "-"; }

Result<Form> form_of(const std::string& output) {
  const std::string ending = lower_case_ending(output);
  if (output.empty()) return Form::none;
  if (ending == ".spv") return Form::binary;
  if (ending == ".spvasm" || output == "-") return Form::text;
  if (ending == ".lane") return Form::lane_ir;
  if (ending == ".ll") return Form::llvm_ir;
  if (ending == ".s") return Form::assembly;
  if (ending == ".o") return Form::object;
  return error(in_file(output), "the output's name must end in .spv, .spvasm, .lane, .ll, .s or .o");
}

std::filesystem::path header_of(std::filesystem::path object) { return object.replace_extension(".h"); }

struct Translation {
  std::string output;
  std::string header;  // of an object
  std::string explanation;
};

Result<std::string> as_spirv(spirv::Module& module, const KernelOptions& options, Form form) {
  if (!options.entry.empty()) LW_TRY(spirv::find_entry_point(module, options.entry));
  if (!options.specialization.empty()) LW_TRY(passes::specialize(module, options.specialization));
  if (form == Form::text) return spirv::write_text(module);
  const std::vector<uint32_t> words = spirv::write_binary(module);
  return std::string(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
}

Result<Translation> as_code(const CompileArguments& arguments, const cpu::Program& program, const cpu::Variant& variant,
                            Form form) {
  switch (form) {
    case Form::lane_ir: return Translation{LW_TRY(program.listing(variant, cpu::Listing::lane_ir))};
    case Form::llvm_ir: return Translation{LW_TRY(program.listing(variant, cpu::Listing::llvm_ir))};
    case Form::assembly: return Translation{LW_TRY(program.listing(variant, cpu::Listing::assembly))};
    case Form::object: {
      const std::string name = arguments.name.value_or(std::filesystem::path(arguments.output).stem());
      cpu::Object object = LW_TRY(cpu::compile_object(program, variant, name));
      return Translation{std::move(object.bytes), std::move(object.header.text)};
    }
    default: return Translation();
  }
}

Result<Translation> translate(const CompileArguments& arguments, Form form) {
  const Supervisor supervisor(arguments.shader.file, arguments.timeout);
  const bool is_spirv = form == Form::binary || form == Form::text;
  spirv::Module module = LW_TRY(load_shader(arguments.shader, arguments.source, !is_spirv || arguments.explain));
  std::vector<job::Setting> settings;
  for (const std::string& text : arguments.settings) settings.push_back(LW_TRY(job::parse_setting(text)));
  const KernelOptions options = {.entry = arguments.shader.entry,
                                 .specialization = LW_TRY(job::take_specialization(module, settings)),
                                 .subgroup_size = arguments.code.subgroup_size != 0 ? arguments.code.subgroup_size
                                                                                    : DeviceOptions().subgroup_size};
  if (is_spirv && !arguments.explain && !settings.empty()) {
    return error(module.origin(), "the shader has no specialisation constant '{}'", settings.front().name);
  }

  Translation translation;
  if (!is_spirv || arguments.explain) {
    const cpu::Program program =
        LW_TRY(cpu::Program::prepare(module, options, LW_TRY(cpu::CodeChoice::of(arguments.code.cpu))));
    const cpu::Variant variant = LW_TRY(job::fix_bindings(program.module, program.entry, settings));
    translation = LW_TRY(as_code(arguments, program, variant, form));
    if (arguments.explain) translation.explanation = LW_TRY(cpu::explain(program, variant));
  }
  if (is_spirv) translation.output = LW_TRY(as_spirv(module, options, form));
  return translation;
}

// A header of the user's own may have the same name as the object.
Result<> check_header_is_ours(const std::filesystem::path& path) {
  LW_TRY(check_writable(path));
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  const std::string text = LW_TRY(read_source(path))->text;
  if (text.empty() || cpu::is_written_header(text)) return {};
  return error(in_file(path.string()), "the object's header would replace this file, which Lanewise did not write");
}

Result<> check_output(const CompileArguments& arguments, Form form) {
  if (arguments.name && form != Form::object) return error({}, "--name is for an output that ends in .o");
  if (arguments.name && (arguments.name->empty() || cpu::c_identifier(*arguments.name, "") != *arguments.name)) {
    return error({}, "--name takes a C identifier such as '{}', not '{}'", cpu::c_identifier(*arguments.name, "kernel"),
                 *arguments.name);
  }
  if (form == Form::none) return arguments.explain ? Result<>() : error({}, "--output or --explain is required");
  if (is_printed(arguments.output)) {
    return form == Form::object ? error({}, "an object and its header cannot be printed") : Result<>();
  }
  LW_TRY(check_writable(arguments.output));
  return form == Form::object ? check_header_is_ours(header_of(arguments.output)) : Result<>();
}

}  // namespace

Result<Status> compile(const CompileArguments& arguments) {
  const Form form = LW_TRY(form_of(arguments.output));
  LW_TRY(check_output(arguments, form));

  const Translation translation = LW_TRY(translate(arguments, form));
  if (is_printed(arguments.output)) {
    print(translation.output);
  } else if (form != Form::none) {
    // The object comes last, because a build system takes it for the sign of success.
    if (form == Form::object) LW_TRY(write_whole(header_of(arguments.output), translation.header));
    LW_TRY(write_whole(arguments.output, translation.output));
  }
  print(translation.explanation);
  return Status::success;
}

}  // namespace lanewise::cli
