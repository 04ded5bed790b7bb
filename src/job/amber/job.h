// AmberScript jobs: loading one, and running it on a device.
#pragma once

#include <filesystem>

#include <lanewise/spirv/io.h>

#include "front/glsl/compile.h"
#include "job/data/compare.h"
#include "runtime/device.h"
#include "runtime/progress.h"

namespace lanewise::amber {
struct Script;
}

namespace lanewise::job {

struct JobOptions {
  // For shaders with no TARGET_ENV of their own. Without it, docs/jobs.md has the rule.
  std::optional<spirv::TargetEnv> env;
  std::vector<std::string> defines;  // "NAME" or "NAME=VALUE"
  std::vector<std::filesystem::path> include_folders;
  bool has_debug_info = false;
  bool needs_lines = false;  // see spirv::with_lines
  bool is_for_cpu = true;    // so a requirement that the CPU devices lack is refused before any shader is compiled
};

struct JobShader {
  std::string name;
  spirv::Module module;                    // valid
  std::optional<glsl::Options> glsl = {};  // that it was compiled with, if it is GLSL
};

// A job that is parsed and whose shaders are compiled. Running it does not change it.
struct Job {
  std::shared_ptr<const amber::Script> script;
  std::filesystem::path folder;    // where the files that it names lie
  std::vector<JobShader> shaders;  // in the script's order
};

// A job that needs something that Lanewise lacks fails with Failure::unsupported, here or when it runs.
Result<Job> load_job(const std::filesystem::path& path, const JobOptions& options = {});
Result<Job> load_job(std::shared_ptr<const Source> source, const std::filesystem::path& folder,
                     const JobOptions& options = {});

struct RunOptions {
  uint32_t subgroup_size = 0;  // for pipelines that require none; 0: the device's
  DispatchControl* control = nullptr;
  ProgressMeter* progress = nullptr;            // of the same control
  std::function<void(std::string_view)> print;  // receives debugPrintfEXT messages
  std::vector<Snapshot>* results = nullptr;     // receives the data as the run leaves it
  // Saves a picture of a failed expectation under a name that ends so, and gives that name.
  std::function<Result<std::string>(const std::string& ending, std::string_view png)> save_picture;
};

struct RunSummary {
  uint64_t dispatches = 0;
  uint64_t expectations = 0;
};

// Runs every command. Expectations that fail are gathered into one Failure::wrong_result.
Result<RunSummary> run_job(const Job& job, Device& device, const RunOptions& options = {});

}  // namespace lanewise::job
