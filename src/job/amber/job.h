// AmberScript jobs: loading one, and running it on a device.
#pragma once

#include <filesystem>

#include <lanewise/spirv/io.h>

#include "front/glsl/compile.h"
#include "job/run_options.h"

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

struct RunSummary {
  uint64_t dispatches = 0;
  uint64_t expectations = 0;
};

// Runs every command. Expectations that fail are gathered into one Failure::wrong_result.
Result<RunSummary> run_job(const Job& job, Device& device, const RunOptions& options = {});

}  // namespace lanewise::job
