#include "spirv/operands.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/newer.h"
#include "spirv/opaque.h"

namespace lanewise::spirv {
namespace {

bool is(const GrammarEntry* entry, spv::Op opcode) { return entry->value == static_cast<uint32_t>(opcode); }

bool has_zero_byte(uint32_t word) { return ((word - 0x01010101) & ~word & 0x80808080) != 0; }

}  // namespace

void OperandPattern::start(const GrammarEntry& opcode) {
  stack_.clear();
  expect(opcode.operands);
}

const OperandKind* OperandPattern::missing() const {
  return !stack_.empty() && stack_.back().quantity == Quantity::one ? stack_.back().kind : nullptr;
}

const OperandKind* OperandPattern::take() {
  if (stack_.empty()) return nullptr;
  const OperandRule rule = stack_.back();
  if (rule.quantity != Quantity::any) stack_.pop_back();
  if (rule.kind->form != OperandForm::pair) return rule.kind;
  expect(rule.kind->halves);
  return take();
}

bool OperandPattern::follow(const OperandKind& kind, uint32_t word) {
  const auto expect_entry = [&](const GrammarEntry* entry) {
    if (entry != nullptr) expect(entry->operands);
    return entry != nullptr;
  };
  if (kind.form == OperandForm::enumerant) return expect_entry(kind.enumerants.find(word));
  if (kind.form == OperandForm::opcode) {
    stack_.clear();
    return expect_entry(grammar.opcodes.find(word));
  }
  if (kind.form != OperandForm::mask) return true;
  // The highest bit goes onto the stack first, so that its parameters come last.
  for (uint32_t rest = word; rest != 0; rest -= std::bit_floor(rest)) {
    if (!expect_entry(kind.enumerants.find(std::bit_floor(rest)))) return false;
  }
  return true;
}

void OperandPattern::expect(std::span<const OperandRule> rules) {
  for (size_t left = rules.size(); left > 0; --left) stack_.push_back(rules[left - 1]);
}

const Instruction* literal_type(const Module& module, const InstructionWords& instruction) {
  Id type_id = instruction.type;
  if (is(instruction.opcode, spv::Op::OpSwitch)) {
    const Instruction* selector = module.find(Id{instruction.operands[0]});
    type_id = selector != nullptr ? selector->type() : Id::none;
  }
  const Instruction* type = module.find(type_id);
  return type != nullptr && is_number_type(*type) && width_of(*type) >= 1 && width_of(*type) <= 64 ? type : nullptr;
}

std::string imported_set(const Module& module, Id id) {
  const Instruction* import = module.find(id);
  return import != nullptr && import->opcode() == spv::Op::OpExtInstImport ? import->string_operand(0) : "";
}

std::optional<OperandFault> OperandDecoder::decode(const InstructionWords& instruction) {
  const std::string_view name = instruction.opcode->name;
  operands_.clear();
  pattern_.start(*instruction.opcode);
  for (uint32_t at = 0; at < instruction.operands.size();) {
    const OperandKind* kind = pattern_.take();
    if (kind == nullptr) return OperandFault{fmt::format("{} has too many operands", name)};

    const uint32_t words = words_of(*kind, instruction, at);
    if (words == 0) return OperandFault{fmt::format("{} has a literal whose type is not a number type", name)};
    if (words > instruction.operands.size() - at) {
      return OperandFault{fmt::format("{} ends in the middle of a literal", name)};
    }
    const uint32_t word = instruction.operands[at];
    if (!pattern_.follow(*kind, word)) {
      return OperandFault{fmt::format("{} has the unknown {} {}", name, kind->name, word), word};
    }
    operands_.push_back({kind, at, words});
    at += words;
  }
  if (const OperandKind* kind = pattern_.missing()) {
    return OperandFault{fmt::format("{} lacks an operand of kind {}", name, kind->name)};
  }
  if (is_extended_instruction(spv::Op{instruction.opcode->value})) mark_foreign_operands(instruction);
  return std::nullopt;
}

std::span<const Operand> OperandDecoder::operands_of(const Instruction& instruction) {
  const GrammarEntry* opcode = grammar.opcodes.find(static_cast<uint32_t>(instruction.opcode()));
  LW_ASSERT(opcode != nullptr);
  const std::optional<OperandFault> fault = decode({opcode, instruction.type(), instruction.operands()});
  LW_ASSERT(!fault);
  return operands_;
}

uint32_t OperandDecoder::words_of(const OperandKind& kind, const InstructionWords& instruction, uint32_t first) const {
  if (kind.form == OperandForm::string) {
    const std::span<const uint32_t> rest = instruction.operands.subspan(first);
    return static_cast<uint32_t>(std::ranges::find_if(rest, has_zero_byte) - rest.begin()) + 1;
  }
  if (kind.form != OperandForm::typed_number) return 1;
  const Instruction* type = literal_type(module_, instruction);
  return type != nullptr ? (width_of(*type) + 31) / 32 : 0;
}

// Our sets and all non-semantic ones take only ids. Any other may mix in literals, so its operands are plain words.
void OperandDecoder::mark_foreign_operands(const InstructionWords& instruction) {
  const std::string set = imported_set(module_, Id{instruction.operands[0]});
  if (grammar.find_set(set) != nullptr || set.starts_with("NonSemantic.") || is_opaque_set(set)) return;
  const OperandKind* plain_word = grammar.find_kind("LiteralInteger");
  for (Operand& operand : std::span(operands_).subspan(2)) operand.kind = plain_word;
}

}  // namespace lanewise::spirv
