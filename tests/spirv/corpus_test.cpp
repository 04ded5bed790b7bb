// The reader, the assembler, their writers and the passes on outside shaders.
#include "support/corpus.h"

#include <gtest/gtest.h>

#include <lanewise/passes.h>

#include "support/spirv_tools.h"

namespace lanewise::test {
namespace {

class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::is_directory(corpus_folder())) GTEST_SKIP() << "there is no " << corpus_folder();
    ASSERT_FALSE(corpus_modules().empty());
  }
};

TEST_F(Corpus, ReadingThenWritingGivesTheSameWords) {
  for (const auto& [name, assembly, module] : corpus_modules()) {
    SCOPED_TRACE(name);
    const Words words = assembly.empty() ? spirv::write_binary(module) : oracle_assemble(assembly).value();
    EXPECT_EQ(spirv::write_binary(must(read_words(words))), words);
    EXPECT_EQ(instruction_words(module), instruction_words(words));
  }
  RecordProperty("modules", static_cast<int>(corpus_modules().size()));
}

TEST_F(Corpus, TextAgreesWithSpirvTools) {
  for (const auto& [name, assembly, module] : corpus_modules()) {
    SCOPED_TRACE(name);
    if (!assembly.empty() || name.ends_with(".comp")) expect_text_agrees_with_oracle(module);
  }
}

TEST_F(Corpus, EachPassKeepsValidModulesValid) {
  int valid = 0;
  for (const auto& [name, assembly, module] : corpus_modules()) {
    if (!spirv::validate(module)) continue;
    ++valid;
    const Words before = spirv::write_binary(module);
    for (const passes::PassInfo& info : passes::list_passes()) {
      if (info.name == "merge-globals") continue;  // it needs arguments
      const spirv::Pass pass = must(passes::find_pass(info.name));
      SCOPED_TRACE(name + " after " + std::string(info.name));
      spirv::Module copy = module.clone();
      const Result<spirv::Changed> changed = pass(copy);
      // Some constants, such as the length of a cooperative matrix, have a value only on a device.
      if (!changed && info.name == "specialize" && changed.error().failure == Failure::unsupported) continue;
      EXPECT_EQ(error_of(changed), "no error");
      if (!changed) continue;
      const bool differs = spirv::write_binary(copy) != before;
      EXPECT_EQ(*changed == spirv::Changed::yes, differs);
      if (!differs) continue;
      EXPECT_EQ(error_of(spirv::validate(copy)), "no error");
    }
  }
  EXPECT_GT(valid, 0);
  RecordProperty("valid_modules", valid);
}

}  // namespace
}  // namespace lanewise::test
