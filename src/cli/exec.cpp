// lanewise exec: a Vulkan program on our driver.
#include <cstdlib>

#include <fmt/format.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/program_run.h"
#include "cli/terminal.h"
#include "exec/ledger.h"

namespace lanewise::cli {
namespace {

Result<std::filesystem::path> driver_manifest() {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  const auto manifest_in = [&](const char* data) {
    return (folder / data / "lanewise/lanewise_icd.json").lexically_normal();
  };
  for (const char* data : {LANEWISE_PATH_TO_DATA, "../share"}) {
    if (std::filesystem::exists(manifest_in(data), ignored)) return manifest_in(data);
  }
  return unsupported({}, "the Vulkan driver is not installed: there is no {}",
                     manifest_in(LANEWISE_PATH_TO_DATA).string());
}

void export_text(const char* name, const std::string& value) {
  if (!value.empty()) setenv(name, value.c_str(), 1);
}

void export_number(const char* name, uint32_t value) {
  if (value != 0) export_text(name, std::to_string(value));
}

// An option wins over its variable.
Result<exec::Settings> export_settings(const ExecArguments& arguments) {
  if (!arguments.device.empty() && arguments.device != "cpu" && arguments.device != "reference")
    return error({}, "--device takes cpu or reference, not '{}'", arguments.device);
  if (!arguments.dispatches.empty()) LW_TRY(exec::NumberList::parse(arguments.dispatches, "--dispatch"));
  export_text("LANEWISE_DEVICE", arguments.device);
  export_number("LANEWISE_SUBGROUP_SIZE", arguments.subgroup_size);
  export_number("LANEWISE_JOBS", arguments.jobs);
  export_number("LANEWISE_PROFILE", arguments.profiles ? 1 : 0);
  export_number("LANEWISE_CHECK", arguments.checks ? 1 : 0);
  export_number("LANEWISE_NAN", arguments.finds_non_finite ? 1 : 0);
  export_number("LANEWISE_SAMPLE", arguments.sample);
  export_text("LANEWISE_SUPPRESS", arguments.suppressions);
  export_text("LANEWISE_PIPELINE", fmt::format("{}", fmt::join(arguments.pipelines, ",")));
  export_text("LANEWISE_DUMP", arguments.dump_folder);
  export_text("LANEWISE_DISPATCH", arguments.dispatches);

  exec::Settings settings = LW_TRY(exec::Settings::from_environment());
  const bool dumps = !settings.dump_folder.empty();
  if (!settings.checks && (arguments.finds_non_finite || arguments.sample != 0 || !arguments.suppressions.empty()))
    return error({}, "--nan, --sample and --suppress need --check");
  if (!dumps && !arguments.dispatches.empty()) return error({}, "--dispatch needs --dump");
  if (!settings.checks && !dumps && !arguments.pipelines.empty())
    return error({}, "--pipeline needs --check or --dump");
  // These are absolute, for a program that changes its folder.
  export_text("LANEWISE_SUPPRESS", settings.suppression_file);
  export_text("LANEWISE_DUMP", settings.dump_folder);
  return settings;
}

Result<std::string> make_ledger_folder() {
  std::error_code problem;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(problem);
  std::string folder = std::filesystem::absolute((problem ? "/tmp" : parent) / "lanewise-XXXXXX", problem);
  if (mkdtemp(folder.data()) != nullptr) return folder;
  return error({}, "cannot make a temporary folder: {}", std::generic_category().message(errno))
      .note({}, "TMPDIR says where");
}

}  // namespace

Result<Status> exec(const ExecArguments& arguments) {
  if (arguments.program.empty()) return error({}, "exec needs a program after --, as in 'lanewise exec -- ctest'");
  const std::filesystem::path manifest = LW_TRY(driver_manifest());
  if (manifest.string().find(':') != std::string::npos)
    return unsupported(in_file(manifest), "the Vulkan loader cannot be given a path that has a colon; move Lanewise");
  const exec::Settings settings = LW_TRY(export_settings(arguments));
  export_text("VK_DRIVER_FILES", manifest);
  export_text("VK_ICD_FILENAMES", manifest);
  // ggml passes over a CPU unless it is told to use it.
  setenv("GGML_VK_VISIBLE_DEVICES", "0", /*overwrite=*/0);
  if (!settings.has_tools()) return become_program(arguments.program);

  const std::string folder = LW_TRY(make_ledger_folder());
  export_text("LANEWISE_LEDGER", folder);
  Result<ProgramEnding> ending = run_program(arguments.program);
  const exec::Summary summary = exec::Summary::of_folder(folder);
  std::error_code ignored;
  // An exec around this one reports for all of its processes too.
  if (!settings.ledger_folder.empty()) {
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
      std::filesystem::copy_file(entry, settings.ledger_folder / entry.path().filename(), ignored);
  }
  std::filesystem::remove_all(folder, ignored);
  if (!ending) return ending.error();

  print_error(summary.text(settings));
  if (ending->status == 0 && summary.findings != 0) ending->status = static_cast<int>(Status::failed);
  ending->repeat();
}

}  // namespace lanewise::cli
