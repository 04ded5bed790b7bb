// Names and operand kinds, from tables that the build makes from the Khronos grammar.
#pragma once

#include <string>
#include <string_view>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// Khronos hands out opcodes and enumerants to extensions from here on.
constexpr uint32_t first_extension_value = 4096;

// "OpIAdd".
std::string_view opcode_name(spv::Op opcode);
// "Float64" for ("Capability", 10); empty if the grammar has no such value.
std::string_view enumerant_name(std::string_view kind, uint32_t value);
// Its number, if it has no name.
std::string enumerant_text(std::string_view kind, uint32_t value);
// "Sqrt" for ("GLSL.std.450", 31); empty if the grammar has no such set or instruction.
std::string_view extended_instruction_name(std::string_view set, uint32_t number);

enum class OperandForm : uint8_t {
  id,
  integer,
  real,
  string,
  typed_number,          // as wide as the result type, or as OpSwitch's selector
  extended_instruction,  // a number in the set that the previous operand imports
  opcode,                // of OpSpecConstantOp; that opcode's operands follow
  enumerant,             // its parameters follow
  mask,                  // the parameters of each bit follow, from the lowest
  pair,
};

enum class Quantity : uint8_t { one, optional, any };

struct OperandKind;

struct OperandRule {
  const OperandKind* kind = nullptr;
  Quantity quantity = Quantity::one;
};

// An opcode, an enumerant or an extended instruction.
struct GrammarEntry {
  std::string_view name;
  uint32_t value = 0;
  bool has_type = false;
  bool has_result = false;
  std::span<const OperandRule> operands;  // after the type and the result
  // Any one of them allows it. For a capability, they are those that it implies.
  std::span<const uint32_t> capabilities = {};
  // Any one of them brings it to a module that is older than `core_version`.
  std::span<const std::string_view> extensions = {};
  uint32_t core_version = 0;
};

struct GrammarTable {
  std::span<const GrammarEntry> entries;  // by value, with a value's preferred name first
  std::span<const uint16_t> name_order;

  // Null if there is none.
  const GrammarEntry* find(uint32_t value) const;
  const GrammarEntry* find(std::string_view name) const;
};

struct OperandKind {
  std::string_view name;
  OperandForm form = OperandForm::id;
  GrammarTable enumerants;
  std::span<const OperandRule> halves;  // of a pair
};

struct ExtendedSet {
  std::string_view name;
  GrammarTable instructions;
};

struct Grammar {
  GrammarTable opcodes;
  std::span<const OperandKind> operand_kinds;
  std::span<const ExtendedSet> extended_sets;

  // Null if there is none.
  const OperandKind* find_kind(std::string_view name) const;
  const ExtendedSet* find_set(std::string_view name) const;
};

extern const Grammar grammar;

}  // namespace lanewise::spirv
