// The groups of flags that several commands take, and what they mean.
#pragma once

#include <filesystem>

#include "api/load.h"
#include "back/cpu/cpu_device.h"
#include "back/reference/tool.h"
#include "job/amber/job.h"

namespace lanewise::cli {

struct SourceFlags {
  std::string target_env;
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  bool has_debug_info = false;
  bool is_inspected = false;  // by the checker or the debugger
};

// One shader: a file of its own, or one of a job's.
struct ShaderFlags {
  std::string file;
  std::string stage;
  std::string shader;
  std::string entry;
};

struct CodeFlags {
  uint32_t subgroup_size = 0;  // the device's
  cpu::CodeOptions cpu;
};

struct DeviceFlags {
  std::string name;
  CodeFlags code;
  uint32_t jobs = 0;   // 0: one per core
  double timeout = 0;  // in seconds; 0: none
  bool shows_progress = true;
  reference::Tool* tool = nullptr;
};

bool is_job(const std::filesystem::path& path);

Result<job::JobOptions> job_options(const SourceFlags& flags, const DeviceFlags& device = {});
Result<LoadOptions> load_options(const ShaderFlags& shader, const SourceFlags& source);
Result<spirv::Module> load_shader(const ShaderFlags& shader, const SourceFlags& source, bool will_run = true);
Result<std::unique_ptr<Device>> open_device(const DeviceFlags& flags);

}  // namespace lanewise::cli
