// A module to assembly text, laid out as SPIRV-Tools lays it out.
#include <algorithm>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/friendly_names.h"
#include "spirv/number_text.h"
#include "spirv/operands.h"
#include "spirv/text_lexer.h"

namespace lanewise::spirv {
namespace {

constexpr size_t opcode_column = 15;

std::string heading(const Header& header) {
  return fmt::format("; SPIR-V\n; Version: {}.{}\n; Generator: {}; {}\n; Bound: {}\n; Schema: {}\n",
                     header.version >> 16, header.version >> 8 & 0xFF, header.generator >> 16,
                     header.generator & 0xFFFF, header.id_bound, header.schema);
}

std::string mask_text(const OperandKind& kind, uint32_t mask) {
  if (mask == 0) {
    const GrammarEntry* none = kind.enumerants.find(mask);
    return std::string(none != nullptr ? none->name : "!0");
  }
  std::string text;
  for (; mask != 0; mask &= mask - 1) {
    if (!text.empty()) text += '|';
    text += kind.enumerants.find(mask & (0 - mask))->name;
  }
  return text;
}

class Disassembler {
 public:
  Disassembler(const Module& module, IdStyle style) : module_(module), decoder_(module) {
    if (style == IdStyle::friendly) names_ = friendly_names(module);
  }

  std::string run() && {
    text_ = heading(module_.header());
    module_.for_each_instruction([&](const Instruction& instruction) { print(instruction); });
    return std::move(text_);
  }

 private:
  void print(const Instruction& instruction) {
    const std::string result = instruction.result() != Id::none ? id_text(instruction.result()) + " = " : "";
    text_.append(opcode_column - std::min(opcode_column, result.size()), ' ').append(result);
    text_ += opcode_name(instruction.opcode());
    if (instruction.type() != Id::none) text_.append(" ").append(id_text(instruction.type()));
    for (const Operand& operand : decoder_.operands_of(instruction)) {
      text_.append(" ").append(operand_text(instruction, operand));
    }
    text_ += '\n';
  }

  std::string id_text(Id id) const {
    const auto named = names_.find(id);
    return "%" + (named != names_.end() ? named->second : std::to_string(number_of(id)));
  }

  std::string operand_text(const Instruction& instruction, const Operand& operand) const {
    const uint32_t word = instruction.operand(operand.first);
    switch (operand.kind->form) {
      case OperandForm::id: return id_text(Id{word});
      case OperandForm::integer: return std::to_string(word);
      case OperandForm::real: return number_text(word, {ScalarKind::floating_point, 32});
      case OperandForm::string: return string_token(instruction.string_operand(operand.first));
      case OperandForm::typed_number: return typed_number_text(instruction, operand);
      case OperandForm::extended_instruction: {
        const std::string set = imported_set(module_, instruction.id_operand(operand.first - 1));
        const std::string_view name = extended_instruction_name(set, word);
        return name.empty() ? std::to_string(word) : std::string(name);
      }
      case OperandForm::opcode: return std::string(opcode_name(spv::Op{word}).substr(2));
      case OperandForm::enumerant: return std::string(operand.kind->enumerants.find(word)->name);
      case OperandForm::mask: return mask_text(*operand.kind, word);
      case OperandForm::pair: break;
    }
    LW_UNREACHABLE();
  }

  std::string typed_number_text(const Instruction& instruction, const Operand& operand) const {
    const GrammarEntry* opcode = grammar.opcodes.find(static_cast<uint32_t>(instruction.opcode()));
    const Instruction* type = literal_type(module_, {opcode, instruction.type(), instruction.operands()});
    return number_text(literal_bits(instruction.operands().subspan(operand.first, operand.words)),
                       *scalar_type(module_, type->result()));
  }

  const Module& module_;
  OperandDecoder decoder_;
  std::unordered_map<Id, std::string> names_;
  std::string text_;
};

}  // namespace

std::string write_text(const Module& module, IdStyle style) { return Disassembler(module, style).run(); }

}  // namespace lanewise::spirv
