// Every entry of the generated tables, as text, against the tables of SPIRV-Tools.
#include "spirv/grammar.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "support/spirv_tools.h"

namespace lanewise::test {
namespace {

using spirv::grammar;
using spirv::GrammarEntry;
using spirv::OperandForm;
using spirv::OperandKind;
using spirv::OperandRule;

std::string operands_for(std::span<const OperandRule> rules);

std::string choice_of(const GrammarEntry& enumerant) {
  return fmt::format(" {}{}", enumerant.name, operands_for(enumerant.operands));
}

std::string operand_for(const OperandKind& kind) {
  switch (kind.form) {
    case OperandForm::id: return " %1";
    case OperandForm::integer:
    case OperandForm::real:
    case OperandForm::typed_number:
    case OperandForm::extended_instruction: return " 3";
    case OperandForm::string: return " \"text\"";
    case OperandForm::opcode: return " IAdd %1 %1";
    case OperandForm::enumerant:
    case OperandForm::mask: return choice_of(kind.enumerants.entries.front());
    case OperandForm::pair: return operands_for(kind.halves);
  }
  LW_UNREACHABLE();
}

std::string operands_for(std::span<const OperandRule> rules) {
  std::string text;
  for (const OperandRule& rule : rules) text += operand_for(*rule.kind);
  return text;
}

// Loose in a module, beside the one id that its operands name.
std::string module_with(const GrammarEntry& opcode, const std::string& operands) {
  const std::string line =
      fmt::format("{}{}{}{}\n", opcode.has_result ? "%2 = " : "", opcode.name, opcode.has_type ? " %1" : "", operands);
  const std::string type = "%1 = OpTypeInt 32 0\n";
  return spirv::section_of(spv::Op{opcode.value}) == spirv::Section::globals ? type + line : line + type;
}

bool shapes_a_function(spv::Op opcode) {
  return spirv::is_terminator(opcode) || opcode == spv::Op::OpFunction || opcode == spv::Op::OpFunctionEnd ||
         opcode == spv::Op::OpFunctionParameter || opcode == spv::Op::OpLabel;
}

class Grammar : public testing::Test {
 protected:
  // SPIRV-Tools may have been built from an older grammar, and then has no opinion.
  void compare(const std::string& text) {
    SCOPED_TRACE(text);
    const std::optional<Words> expected = oracle_assemble(text);
    if (!expected) return;
    const spirv::Module module = must(read_assembly(text));
    EXPECT_EQ(instruction_words(module), instruction_words(*expected));
    const Words reread = oracle_assemble(spirv::write_text(module, spirv::IdStyle::numeric)).value();
    EXPECT_EQ(instruction_words(reread), instruction_words(*expected));
    ++compared;
  }

  int compared = 0;
};

TEST_F(Grammar, EachOpcodeAgreesWithSpirvTools) {
  for (const GrammarEntry& opcode : grammar.opcodes.entries) {
    if (!shapes_a_function(spv::Op{opcode.value})) compare(module_with(opcode, operands_for(opcode.operands)));
  }
  EXPECT_GT(compared, 500);
}

TEST_F(Grammar, EachEnumerantAgreesWithSpirvToolsWhereverItCanStand) {
  for (const GrammarEntry& opcode : grammar.opcodes.entries) {
    if (shapes_a_function(spv::Op{opcode.value})) continue;
    for (size_t at = 0; at < opcode.operands.size(); ++at) {
      const std::string before = operands_for(opcode.operands.first(at));
      const std::string after = operands_for(opcode.operands.subspan(at + 1));
      for (const GrammarEntry& enumerant : opcode.operands[at].kind->enumerants.entries) {
        compare(module_with(opcode, before + choice_of(enumerant) + after));
      }
    }
  }
  EXPECT_GT(compared, 1000);
}

}  // namespace
}  // namespace lanewise::test
