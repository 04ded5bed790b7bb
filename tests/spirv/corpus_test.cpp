// The reader, the assembler and their writers on outside shaders: those in $LANEWISE_CORPUS, or else beside the clone.
#include <cstdlib>
#include <sstream>

#include <gtest/gtest.h>

#include "base/files.h"
#include "support/spirv_tools.h"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* given = std::getenv("LANEWISE_CORPUS")) root_ = given;
    if (!fs::is_directory(root_)) GTEST_SKIP() << "there is no " << root_;
  }

  std::vector<fs::path> files(std::string_view folder, std::string_view ending) const {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_ / folder)) {
      if (entry.path().extension() == ending) found.push_back(entry.path());
    }
    return found;
  }

 private:
  fs::path root_ = fs::path(LANEWISE_SOURCE_DIR) / "../shared/corpus";
};

std::vector<std::string> assembly_in_job(const std::string& job) {
  std::vector<std::string> shaders;
  bool inside = false;
  std::istringstream lines(job);
  for (std::string line; std::getline(lines, line);) {
    inside = inside && !line.starts_with("END");
    if (inside) shaders.back() += line + "\n";
    if (line.starts_with("SHADER") && line.find("SPIRV-ASM") != std::string::npos) {
      shaders.emplace_back();
      inside = true;
    }
  }
  return shaders;
}

TEST_F(Corpus, AssemblyInJobsGivesTheWordsOfSpirvTools) {
  size_t checked = 0;
  for (const fs::path& job : files("amber", ".amber")) {
    SCOPED_TRACE(job);
    for (const std::string& text : assembly_in_job(must(read_source(job))->text)) {
      const spirv::Module module = must(read_assembly(text));
      EXPECT_EQ(instruction_words(module), instruction_words(oracle_assemble(text).value()));
      expect_text_agrees_with_oracle(module);
      ++checked;
    }
  }
  EXPECT_GT(checked, 0U);
}

TEST_F(Corpus, CompiledComputeShadersSurviveTextAndBinary) {
  size_t checked = 0;
  for (const fs::path& shader : files("glsl/accept", ".comp")) {
    SCOPED_TRACE(shader);
    const Result<spirv::Module> module = glsl::compile(must(read_source(shader)));
    if (!module) continue;  // some need a newer glslang
    const Words words = spirv::write_binary(*module);
    EXPECT_EQ(spirv::write_binary(must(read_words(words))), words);
    expect_text_agrees_with_oracle(*module);
    ++checked;
  }
  EXPECT_GT(checked, 0U);
}

}  // namespace
}  // namespace lanewise::test
