// Outside shaders: those in $LANEWISE_CORPUS, or else beside the clone.
#pragma once

#include <filesystem>

#include <lanewise/spirv/module.h>

namespace lanewise::test {

// It need not exist.
std::filesystem::path corpus_folder();
// Those anywhere under a folder of the corpus, in order.
std::vector<std::filesystem::path> corpus_files(std::string_view folder, std::string_view ending);

struct CorpusModule {
  std::string name;      // the file, and the line for a shader in a job
  std::string assembly;  // if it was written so
  spirv::Module module;
};

// Every shader of every stage that compiles, valid or not. They are made once.
const std::vector<CorpusModule>& corpus_modules();

}  // namespace lanewise::test
