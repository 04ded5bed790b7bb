// Which operand words mean what. The grammar gives only the start of an instruction's pattern: an enumerant brings
// its parameters, and a literal may be as wide as some type.
#pragma once

#include "spirv/grammar.h"

namespace lanewise::spirv {

// The operands that an instruction may still have.
class OperandPattern {
 public:
  void start(const GrammarEntry& opcode);

  // The first operand that must still come; null if the instruction may end here.
  const OperandKind* missing() const;
  // Moves past the next operand, which is never a pair; null if there can be none.
  const OperandKind* take();
  // Expects what follows from the word that an operand turned out to have. False if the grammar lacks that value.
  bool follow(const OperandKind& kind, uint32_t word);

 private:
  void expect(std::span<const OperandRule> rules);

  std::vector<OperandRule> stack_;
};

// An instruction that may not be in a module yet.
struct InstructionWords {
  const GrammarEntry* opcode = nullptr;
  Id type = Id::none;
  std::span<const uint32_t> operands;
};

// The type of an instruction's typed numbers; null if that is not an integer or a float of 1 to 64 bits.
const Instruction* literal_type(const Module& module, const InstructionWords& instruction);
// The name of the set that `id` imports; empty if it is no import.
std::string imported_set(const Module& module, Id id);

struct Operand {
  const OperandKind* kind = nullptr;
  uint32_t first = 0;  // among the operand words
  uint32_t words = 1;
};

struct OperandFault {
  std::string message;
  uint32_t unknown_value = 0;  // where the fault is a value that the grammar lacks
};

// Splits instructions into operands. Use one for many instructions: it keeps its storage.
class OperandDecoder {
 public:
  explicit OperandDecoder(const Module& module) : module_(module) {}

  std::optional<OperandFault> decode(const InstructionWords& instruction);
  std::span<const Operand> operands() const { return operands_; }

  // For an instruction of the module, which always fits the grammar.
  std::span<const Operand> operands_of(const Instruction& instruction);

 private:
  // 0 if it cannot be known.
  uint32_t words_of(const OperandKind& kind, const InstructionWords& instruction, uint32_t first) const;
  void mark_foreign_operands(const InstructionWords& instruction);

  const Module& module_;
  OperandPattern pattern_;
  std::vector<Operand> operands_;
};

}  // namespace lanewise::spirv
