// Outside shaders, with every operation that they use handed to an embedder.
#include "support/corpus.h"

#include <fstream>
#include <sstream>

#include "front/tgsi/compile.h"
#include "hooks/embedder.h"
#include "hooks/opcodes.h"

namespace lanewise::codegen {
namespace {

using EveryOperation = Embedder;
INSTANTIATE_TEST_SUITE_P(Widths, EveryOperation, testing::Values(1, 8));

TEST_P(EveryOperation, OfTheTgsiCorpusCanBeReplaced) {
  if (!std::filesystem::is_directory(test::corpus_folder())) GTEST_SKIP() << "there is no " << test::corpus_folder();
  const std::vector<std::filesystem::path> files = test::corpus_files("tgsi", ".tgsi");
  ASSERT_FALSE(files.empty());
  const Action zeros = [](Emitter&, const Call& call) {
    Values values;
    for (llvm::Type* type : call.results) values.push_back(llvm::Constant::getNullValue(type));
    return values;
  };
  size_t translated = 0;
  for (const std::filesystem::path& file : files) {
    std::stringstream text;
    text << std::ifstream(file).rdbuf();
    if (!tgsi::compile(std::make_shared<Source>(Source{file, text.str()}))) continue;
    hooks.actions.clear();
    for (std::string word; text >> word;) {
      const tgsi::Action* action =
          tgsi::Actions::stock().find(word.substr(0, std::min(word.find("_SAT"), word.find("_PRECISE"))));
      if (action != nullptr && !is_control(*action)) hooks.actions.emplace(action->name, zeros);
    }
    EXPECT_EQ(fault_in(of_tgsi(text.str())), "") << file;
    ++translated;
  }
  EXPECT_GT(translated, files.size() / 2);
}

}  // namespace
}  // namespace lanewise::codegen
