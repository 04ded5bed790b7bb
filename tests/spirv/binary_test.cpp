#include <gtest/gtest.h>

#include <lanewise/passes.h>
#include <lanewise/spirv/reflect.h>

#include "support/property.h"
#include "support/sample.h"
#include "support/spirv_tools.h"

namespace lanewise::test {
namespace {

using spv::Op;

Words sample_words() { return oracle_assemble(sample_assembly).value(); }

constexpr uint32_t first_word(Op opcode, uint32_t count) { return count << 16 | static_cast<uint32_t>(opcode); }

Result<spirv::Module> read_after_header(const Words& instructions) {
  Words words = {spv::MagicNumber, 0x00010300, 0, 10, 0};
  words.insert(words.end(), instructions.begin(), instructions.end());
  return read_words(words);
}

TEST(Binary, ReadingThenWritingGivesTheSameWords) {
  EXPECT_EQ(spirv::write_binary(must(read_words(sample_words()))), sample_words());
}

TEST(Binary, ReadsEitherByteOrderAtAnyAddress) {
  for (const bool is_big_endian : {false, true}) {
    std::vector<std::byte> bytes(1);
    for (const uint32_t word : sample_words()) {
      for (const int byte : {0, 1, 2, 3}) bytes.push_back(std::byte(word >> 8 * (is_big_endian ? 3 - byte : byte)));
    }
    EXPECT_EQ(spirv::write_binary(must(spirv::read_binary(std::span(bytes).subspan(1)))), sample_words());
  }
}

TEST(Binary, RefusesAModuleCutAtAnyByte) {
  const Words words = sample_words();
  const std::span<const std::byte> bytes = std::as_bytes(std::span(words));
  for (size_t size = 0; size < bytes.size(); ++size) {
    const Result<spirv::Module> module = spirv::read_binary(bytes.first(size));
    const Result<> checked = module ? spirv::validate(*module) : module.error();
    ASSERT_FALSE(checked.ok()) << size;
    EXPECT_EQ(checked.error().failure, Failure::bad_input) << size;
  }
}

TEST(Binary, NamesWhatIsWrongWithAHeader) {
  EXPECT_EQ(error_of(read_words({})), "a.spv: error: it is empty, and so not a SPIR-V module");
  EXPECT_EQ(error_of(read_words({0x72657623})),
            "a.spv: error: it is not a SPIR-V module: it starts with 0x72657623, not 0x07230203");
  EXPECT_EQ(error_of(read_words({spv::MagicNumber, 0x00010000})),
            "a.spv: error: at word 2: the module ends inside its header");
  EXPECT_EQ(error_of(read_words({spv::MagicNumber, 99, 0, 1, 0})),
            "a.spv: error: at word 1: 0x00000063 is not a version of SPIR-V");
  EXPECT_EQ(error_of(read_words({spv::MagicNumber, 0x00010000, 0, 0xFFFFFFFF, 0})),
            "a.spv: error: at word 3: the id bound 4294967295 is not between 1 and the limit of 4194303");
}

TEST(Binary, NamesTheWordAndTheCauseOfABadInstruction) {
  const uint32_t type_void = first_word(Op::OpTypeVoid, 2);
  const std::pair<Words, const char*> cases[] = {
      {{0}, "5: an instruction cannot have 0 words"},
      {{first_word(Op::OpTypeInt, 4), 1}, "5: the module ends after 2 of this instruction's 4 words"},
      {{0x00010009}, "5: opcode 9 is unknown"},
      {{first_word(Op::OpTypeVoid, 1)}, "5: OpTypeVoid lacks its result id"},
      {{type_void, 0}, "5: 0 is not an id"},
      {{type_void, 10}, "5: %10 is not below the id bound of 10"},
      {{type_void, 1, type_void, 1}, "7: %1 is defined twice"},
      {{first_word(Op::OpTypeVoid, 3), 1, 1}, "5: OpTypeVoid has too many operands"},
      {{first_word(Op::OpCapability, 1)}, "5: OpCapability lacks an operand of kind Capability"},
      {{first_word(Op::OpCapability, 2), 999}, "5: OpCapability has the unknown Capability 999"},
      {{first_word(Op::OpExtension, 2), 0x41414141}, "5: OpExtension ends in the middle of a literal"},
      {{first_word(Op::OpName, 3), 4, 0, type_void, 1}, "5: %4 is used but never defined"},
  };
  for (const auto& [words, expected] : cases) {
    EXPECT_EQ(error_of(read_after_header(words)), std::string("a.spv: error: at word ") + expected);
  }
}

TEST(Binary, CallsWhatIsNewerThanTheGrammarUnsupported) {
  EXPECT_EQ(read_words({spv::MagicNumber, 0x00010700, 0, 1, 0}).error().failure, Failure::unsupported);
  EXPECT_EQ(read_after_header({first_word(Op::OpCapability, 2), 60000}).error().failure, Failure::unsupported);
}

TEST(Binary, RefusesANewerOpcodeByItsNumber) {
  const Result<spirv::Module> module = read_after_header({first_word(Op::OpExtension, 2), 'x', 0x00010000 | 60000});
  EXPECT_EQ(error_of(module), "a.spv: error: at word 7: opcode 60000 is unknown");
  EXPECT_EQ(module.error().failure, Failure::unsupported);
}

// Whatever reads can be printed and validated, and whatever is valid can be reflected and specialised.
void exercise(const Words& words) {
  Result<spirv::Module> module = read_words(words);
  if (!module) {
    RC_ASSERT(error_of(module).starts_with("a.spv: error: "));
    return;
  }
  RC_ASSERT(spirv::write_binary(*module) == words);
  RC_ASSERT(spirv::write_text(*module).starts_with("; SPIR-V\n"));
  if (!spirv::validate(*module)) return;
  RC_ASSERT(spirv::entry_points(*module).size() == 1U);
  if (passes::specialize(*module, {})) RC_ASSERT(spirv::spec_constants(*module).empty());
}

TEST(Binary, SurvivesDamagedWords) {
  const Words intact = sample_words();
  for_all(
      [&] {
        Words words = intact;
        for (size_t left = 1 + any_below(2); left > 0; --left) {
          uint32_t& word = words[any_below(words.size())];
          const uint32_t changes[] = {any_of(intact), static_cast<uint32_t>(any_below(40)), word ^ 1U << any_below(32)};
          word = any_of(changes);
        }
        exercise(words);
      },
      4000);
}

}  // namespace
}  // namespace lanewise::test
