#include <gtest/gtest.h>

#include "base/error.h"
#include "base/files.h"
#include "support/property.h"
#include "support/sample.h"
#include "support/spirv_tools.h"

namespace lanewise::test {
namespace {

using spirv::IdStyle;

Words words_of(std::string_view text) { return instruction_words(must(read_assembly(text))); }
std::string fault_in(std::string_view text) { return error_of(read_assembly(text)); }

std::string replace_all(std::string_view text, char letter, std::string_view with) {
  std::string changed;
  for (const char each : text) changed += each == letter ? with : std::string_view(&each, 1);
  return changed;
}

TEST(Assemble, GivesTheWordsOfSpirvTools) {
  for (const char* text : {
           sample_assembly,
           "OpSource OpenCL_C 120 OpSourceExtension \"two\nlines; \\no comment\"",
           "%b = OpTypeBool;comment\n%3 = OpTypeVoid %a = OpConstantTrue %b %1 = OpUndef %b",
           "%t = OpTypeInt 040 0x0 %c = OpConstant %t !0xFF",
           "!0x00020011 1 !0x00020011 !3 OpCapability !2",
           "%f = OpString \"f\" OpLine !1 2 3",
           "%s = OpExtInstImport \"NonSemantic.Mine\" %v = OpTypeVoid %r = OpExtInst %v %s 7 %v %s",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(words_of(text), instruction_words(oracle_assemble(text).value()));
  }
}

TEST(Assemble, GivesNamedIdsTheNumbersThatAreLeft) {
  const spirv::Module module = must(read_assembly("%a = OpTypeVoid %b = OpTypeBool %2 = OpTypeSampler"));
  EXPECT_EQ(listing(module, IdStyle::numeric), "%1 = OpTypeVoid\n%3 = OpTypeBool\n%2 = OpTypeSampler\n");
  EXPECT_EQ(module.id_bound(), 4U);
}

TEST(Assemble, TakesNumbersThatCannotBeIdsAsNames) {
  const char* text = "%0 = OpTypeVoid %01 = OpTypeBool %4000000000 = OpTypeSampler";
  EXPECT_EQ(must(read_assembly(text)).id_bound(), 4U);
}

TEST(Assemble, IgnoresHowTheFileWasSaved) {
  const Words clean = words_of(sample_assembly);
  EXPECT_EQ(words_of("\xEF\xBB\xBF" + replace_all(sample_assembly, '\n', " ; größe\r\n\t")), clean);
  EXPECT_EQ(words_of(replace_all(sample_assembly, '\n', "\r")), clean);
  EXPECT_EQ(words_of("%a=OpTypeVoid"), words_of("%a = OpTypeVoid\n"));
}

TEST(Assemble, TakesTheVersionFromTheCallerThenTheHeading) {
  const auto source = make_source("a", "; SPIR-V\n; Version: 1.2\nOpCapability Shader");
  EXPECT_EQ(must(spirv::read_text(source, spirv::parse_target_env("vulkan1.1"))).version(), 0x00010300U);
  EXPECT_EQ(must(spirv::read_text(source)).version(), 0x00010200U);
  EXPECT_EQ(must(read_assembly("OpCapability Shader\n; Version: 1.2\n")).version(), 0x00010600U);
}

TEST(Assemble, CountsLinesInTheWholeOfALargerFile) {
  const auto job = make_source("job", "SHADER\nOpCapability Shader\nOpCapability Int64\nEND\n");
  const spirv::Module module = must(spirv::read_text(job, {}, {2, 2}));
  EXPECT_EQ(module.section(spirv::Section::capabilities).last()->assembly_line(), 3U);
  EXPECT_EQ(error_of(spirv::read_text(job, {}, {2, 3})), "job:4:1: error: expected an instruction, but found 'END'");
}

TEST(Assemble, NamesThePlaceAndTheCauseOfAMistake) {
  const std::pair<const char*, const char*> cases[] = {
      {"; nothing", " error: it has no instructions, and so is not a SPIR-V module"},
      {"\x03\x02#\x07", "1:1: error: it is not assembly text: it has the byte 0x03"},
      {"\n  OpCapabilty Shader", "2:3: error: 'OpCapabilty' is not a known instruction"},
      {"OpCapability Shadr", "1:14: error: 'Shadr' is not a known Capability"},
      {"OpCapability Shader Int64", "1:21: error: OpCapability has too many operands"},
      {"OpMemoryModel Logical\nOpNop", "1:1: error: OpMemoryModel lacks an operand of kind MemoryModel"},
      {"%a = OpCapability Shader", "1:1: error: OpCapability has no result to name"},
      {"OpTypeVoid", "1:1: error: OpTypeVoid has a result: write '%name = OpTypeVoid'"},
      {"%a = OpUndef", "1:6: error: OpUndef lacks its result type"},
      {"%a =", "1:5: error: expected an instruction, but found the end of the text"},
      {"%a = OpUndef int", "1:14: error: expected an id, which is % and then letters, digits or _, but found 'int'"},
      {"OpName %x \"x\"\nOpName %y \"y\"", "1:8: error: '%x' is used but never defined"},
      {"OpExtension SPV", "1:13: error: expected a string in double quotes, but found 'SPV'"},
      {"OpExtension \"SPV\\\"\n", "1:13: error: this string has no closing quote"},
      {"%t = OpTypeInt \"32\" 0", "1:16: error: expected a number, but found a string"},
      {"%t = OpTypeInt 32 0\n%c = OpConstant %t 1.5", "2:20: error: '1.5' is not a 32-bit unsigned integer"},
      {"%t = OpTypeBool\n%c = OpConstant %t 1",
       "2:20: error: the type of this literal is not a number type defined before it"},
      {"OpStore %p %v Volatile|Algned 4", "1:24: error: 'Algned' is not a known MemoryAccess"},
      {"OpStore %p %v Volatile| Aligned 4", "1:24: error: '|' needs a name on each side, with no space between"},
      {"%c = OpSpecConstantOp %t OpIAdd",
       "1:6: error: OpSpecConstantOp lacks an operand of kind "
       "LiteralSpecConstantOpInteger"},
      {"%c = OpSpecConstantOp %t Add", "1:26: error: expected an opcode without its 'Op', but found 'Add'"},
      {"%r = OpExtInst %t %s Sin", "1:22: error: the id before 'Sin' is not an earlier OpExtInstImport"},
      {"%s = OpExtInstImport \"GLSL.std.450\"\n%r = OpExtInst %t %s Sine",
       "2:22: error: 'Sine' is not a known GLSL.std.450 instruction"},
      {"!0x00030011 1", "1:1: error: this instruction says that it has 3 words, but has 2"},
      {"%v = OpTypeVoid\n  OpCapability Shader", "2:3: error: OpCapability must come before OpTypeVoid"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(fault_in(text), std::string("a.spvasm:") + expected);
}

TEST(Assemble, ShowsBothDefinitionsOfAnId) {
  EXPECT_EQ(read_assembly("%a = OpTypeVoid\n %a = OpTypeBool").error().to_string(),
            "a.spvasm:2:2: error: '%a' is defined twice\n %a = OpTypeBool\n ^\n"
            "a.spvasm:1:1: note: its first definition is here\n%a = OpTypeVoid\n^\n");
}

TEST(Assemble, CallsWhatUnknownExtensionsAddUnsupported) {
  EXPECT_EQ(read_assembly("OpCapability TimeTravelKHR").error().failure, Failure::unsupported);
  EXPECT_EQ(read_assembly("%s = OpExtInstImport \"X\" %r = OpExtInst %s %s f").error().failure, Failure::unsupported);
  EXPECT_EQ(read_assembly("OpCapability TimeTravel").error().failure, Failure::bad_input);
}

TEST(Assemble, RefusesAnInstructionThatIsTooLong) {
  const auto with_string = [](size_t bytes) { return fmt::format("OpExtension \"{}\"", std::string(bytes, 'x')); };
  EXPECT_EQ(words_of(with_string(65534 * 4 - 1)).size(), 65535U);
  EXPECT_EQ(fault_in(with_string(size_t{65534} * 4)),
            "a.spvasm:1:1: error: this instruction is longer than the limit of 65535 words");
}

TEST(Assemble, ReadsDamagedTextOrSaysWhereItIsWrong) {
  std::istringstream stream(sample_assembly);
  const std::vector<std::string> tokens(std::istream_iterator<std::string>(stream), {});
  const std::vector<std::string> strays = {"", "=", "%", "!", "!0", "!65553", "\"", "-", "|", ";", "0x"};
  for_all(
      [&] {
        std::vector<std::string> damaged = tokens;
        for (size_t left = 1 + any_below(2); left > 0; --left) {
          damaged[any_below(damaged.size())] = any_of(any_below(3) == 0 ? strays : tokens);
        }
        std::string text;
        for (const std::string& token : damaged) text += token + "\n";

        const Result<spirv::Module> module = read_assembly(text);
        if (module) {
          // Not the words: a raw one can leave bytes after a string's end, which text has no way to show.
          const std::string printed = listing(*module, IdStyle::numeric);
          RC_ASSERT(listing(must(read_assembly(printed)), IdStyle::numeric) == printed);
        } else {
          RC_ASSERT(module.error().diagnostics.front().location.line > 0U);
        }
      },
      2000);
}

}  // namespace
}  // namespace lanewise::test
