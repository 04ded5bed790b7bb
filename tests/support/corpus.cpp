#include "support/corpus.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <sstream>

#include "base/files.h"
#include "front/glsl/compile.h"
#include "support/results.h"

namespace lanewise::test {
namespace {

constexpr spirv::TargetEnv corpus_glsl_env = {.vulkan_minor = 2, .spirv_minor = 5};

void add_corpus_glsl(std::vector<CorpusModule>& modules, std::string name, const std::shared_ptr<const Source>& source,
                     const glsl::Options& options) {
  Result<spirv::Module> module = glsl::compile(source, options);
  if (module) modules.push_back({std::move(name), "", std::move(*module)});  // some need an extension that we lack
}

// Not by the parser of jobs, which refuses a job that draws.
void add_corpus_job(std::vector<CorpusModule>& modules, const std::filesystem::path& path) {
  static const std::map<std::string, spv::ExecutionModel> stages = {{"compute", spv::ExecutionModel::GLCompute},
                                                                    {"vertex", spv::ExecutionModel::Vertex},
                                                                    {"fragment", spv::ExecutionModel::Fragment}};
  const std::string job = must(read_source(path))->text;
  std::istringstream lines(job);
  uint32_t number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    std::istringstream heading(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(heading), {});
    if (words.size() < 4 || words[0] != "SHADER" || words[3] == "PASSTHROUGH") continue;
    const auto option = [&](std::string_view key) {
      const auto found = std::find(words.begin(), words.end() - 1, key);
      return found == words.end() - 1 ? std::string() : found[1];
    };

    const std::string name = path.string() + ":" + std::to_string(number);
    std::string text;
    if (const std::string file = option("FILE"); !file.empty()) {
      text = must(read_source(path.parent_path() / file))->text;
    } else {
      while (++number, std::getline(lines, line) && !line.starts_with("END")) text += line + "\n";
    }

    const std::optional<spirv::TargetEnv> env = spirv::parse_target_env(option("TARGET_ENV"));
    if (words[3] == "GLSL") {
      add_corpus_glsl(modules, name, make_source(name, text),
                      {.stage = stages.at(words[1]), .env = env.value_or(corpus_glsl_env)});
    } else {
      const auto usual = spirv::parse_target_env(job.find("VK_KHR_spirv_1_4") == job.npos ? "spv1.3" : "spv1.4");
      modules.push_back({name, text, must(spirv::read_text(make_source(name, text), env ? env : usual))});
    }
  }
}

std::vector<CorpusModule> make_corpus_modules() {
  std::vector<CorpusModule> modules;
  for (const std::filesystem::path& job : corpus_files("amber", ".amber")) add_corpus_job(modules, job);
  for (const auto& [ending, stage] :
       {std::pair(".comp", spv::ExecutionModel::GLCompute), std::pair(".vert", spv::ExecutionModel::Vertex),
        std::pair(".frag", spv::ExecutionModel::Fragment)}) {
    for (const std::filesystem::path& shader : corpus_files("glsl/accept", ending)) {
      add_corpus_glsl(modules, shader.string(), must(read_source(shader)), {.stage = stage, .env = corpus_glsl_env});
    }
  }
  return modules;
}

}  // namespace

std::filesystem::path corpus_folder() {
  const char* given = std::getenv("LANEWISE_CORPUS");
  return given != nullptr ? given : LANEWISE_SOURCE_DIR "/../shared/corpus";
}

std::vector<std::filesystem::path> corpus_files(std::string_view folder, std::string_view ending) {
  std::vector<std::filesystem::path> found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(corpus_folder() / folder)) {
    if (entry.path().extension() == ending) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

const std::vector<CorpusModule>& corpus_modules() {
  static const std::vector<CorpusModule> modules = make_corpus_modules();
  return modules;
}

}  // namespace lanewise::test
