// Compiles a job's shaders with Khronos' tools.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <unistd.h>

#include "job.h"

namespace vkbench {

namespace {

// Runs a compiler, and shows what it printed only if it fails.
void run_tool(std::vector<std::string> command, const fs::path& log) {
  const int status = in_child_process([&] {
    std::vector<char*> arguments;
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    if (std::freopen(log.c_str(), "w", stdout) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
      execvp(arguments[0], arguments.data());
    std::perror(arguments[0]);
    return 127;
  });
  if (status != 0) fail(command[0] + " failed:\n" + read_file(log));
}

std::string environment_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value && *value ? value : otherwise;
}

std::string fingerprint(const Shader& shader) {
  uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  for (unsigned char c : shader.language + ' ' + shader.target_env + '\n' + shader.source)
    hash = (hash ^ c) * 0x100000001B3;
  char text[17];
  std::snprintf(text, sizeof text, "%016llx", static_cast<unsigned long long>(hash));
  return text;
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "vkbench-XXXXXX";
    if (!mkdtemp(name.data())) fail("cannot make " + name);
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  fs::path operator/(const char* name) const { return path_ / name; }

 private:
  fs::path path_;
};

std::string compile(const Shader& shader) {
  static const std::map<std::string, std::string> vulkan_for = {
      {"spv1.0", "vulkan1.0"}, {"spv1.1", "vulkan1.1"}, {"spv1.2", "vulkan1.1"}, {"spv1.3", "vulkan1.1"},
      {"spv1.4", "vulkan1.2"}, {"spv1.5", "vulkan1.2"}, {"spv1.6", "vulkan1.3"}};
  const std::string vulkan = look_up(vulkan_for, shader.target_env, "TARGET_ENV");
  const TemporaryFolder folder;
  const fs::path source = folder / "shader.comp", binary = folder / "shader.spv";
  std::ofstream(source) << shader.source;
  if (shader.language == "GLSL") {
    run_tool({environment_or("GLSLANG", "glslangValidator"), "--target-env", vulkan, "--target-env",
              "spirv" + shader.target_env.substr(3), source, "-o", binary},
             folder / "log");
  } else {
    run_tool({environment_or("SPIRV_AS", "spirv-as"), "--target-env", shader.target_env, source, "-o", binary},
             folder / "log");
  }
  return read_file(binary);
}

}  // namespace

std::string compile_or_reuse(const Shader& shader, const fs::path& spv_dir) {
  if (spv_dir.empty()) return compile(shader);
  const fs::path kept = spv_dir / (fingerprint(shader) + ".spv");
  if (fs::exists(kept)) return read_file(kept);
  const std::string binary = compile(shader);
  const fs::path partial = kept.string() + '.' + std::to_string(getpid());
  fs::create_directories(spv_dir);
  if (!(std::ofstream(partial, std::ios::binary) << binary << std::flush)) fail("cannot write " + partial.string());
  fs::rename(partial, kept);
  return binary;
}

}  // namespace vkbench
