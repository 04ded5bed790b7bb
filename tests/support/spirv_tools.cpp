#include "support/spirv_tools.h"

#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

namespace lanewise::test {
namespace {

const spvtools::SpirvTools& tools() {
  static const spvtools::SpirvTools instance(SPV_ENV_UNIVERSAL_1_6);
  return instance;
}

Words ours(const std::string& text) {
  return instruction_words(must(spirv::read_text(std::make_shared<const Source>(Source{"a.spvasm", text}))));
}

Words theirs(const std::string& text) { return instruction_words(oracle_assemble(text).value()); }

}  // namespace

std::optional<Words> oracle_assemble(const std::string& text) {
  Words words;
  if (!tools().Assemble(text, &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) return std::nullopt;
  return words;
}

std::string oracle_disassemble(const Words& words, spirv::IdStyle style) {
  const uint32_t names = style == spirv::IdStyle::friendly ? SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES : 0;
  std::string text;
  if (!tools().Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_INDENT | names)) {
    throw std::runtime_error("SPIRV-Tools cannot disassemble the module");
  }
  return text;
}

Words instruction_words(const Words& words) { return {words.begin() + 5, words.end()}; }

Words instruction_words(const spirv::Module& module) { return instruction_words(spirv::write_binary(module)); }

void expect_text_agrees_with_oracle(const spirv::Module& module) {
  const Words words = spirv::write_binary(module);
  const std::string numeric = spirv::write_text(module, spirv::IdStyle::numeric);
  EXPECT_EQ(ours(numeric), instruction_words(words));
  EXPECT_EQ(theirs(numeric), instruction_words(words));
  EXPECT_EQ(ours(oracle_disassemble(words, spirv::IdStyle::numeric)), instruction_words(words));

  const std::string friendly = spirv::write_text(module);
  EXPECT_EQ(ours(friendly), theirs(friendly));
  EXPECT_EQ(ours(friendly).size(), instruction_words(words).size());
  const std::string their_friendly = oracle_disassemble(words, spirv::IdStyle::friendly);
  EXPECT_EQ(ours(their_friendly), theirs(their_friendly));
}

}  // namespace lanewise::test
