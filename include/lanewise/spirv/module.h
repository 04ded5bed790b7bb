// The IR, which is SPIR-V itself.
//
// - A module owns its instructions, and their addresses never change.
// - Every result id has one definition, found in constant time.
// - Instructions keep their words and their order, so reading and then writing gives the same words.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

#include <lanewise/result.h>

namespace lanewise::spirv {

enum class Id : uint32_t { none = 0 };

class Instruction {
 public:
  spv::Op opcode() const;
  Id type() const;
  Id result() const;

  // Operands are counted in words, from the first one after the result type and the result id.
  std::span<const uint32_t> operands() const;
  size_t operand_count() const;
  uint32_t operand(size_t index) const;
  Id id_operand(size_t index) const;
  std::string string_operand(size_t index) const;
};

// A forward range of Instruction&.
class InstructionList {
 public:
  const Instruction* begin() const;
  const Instruction* end() const;
};

class Block {
 public:
  Id id() const;
  // All that follows the label, the merge instruction and the terminator included.
  const InstructionList& instructions() const;
  const Instruction* merge() const;  // OpSelectionMerge, OpLoopMerge or null
  const Instruction& terminator() const;
};

class Function {
 public:
  Id id() const;
  const Instruction& definition() const;
  std::vector<Id> parameters() const;
  std::span<const Block> blocks() const;  // any sized forward range, with front()
};

enum class Section : uint8_t {
  capabilities,
  extensions,
  imports,
  memory_model,
  entry_points,
  execution_modes,
  debug,
  annotations,
  globals,  // types, constants and variables
};

class Module {
 public:
  uint32_t version() const;
  uint32_t id_bound() const;
  const InstructionList& section(Section section) const;
  std::span<const Function> functions() const;  // any forward range

  const Instruction* find(Id id) const;
  const Instruction& at(Id id) const;
  const Function& function(Id id) const;

  std::string name(Id id) const;
  std::string member_name(Id type, uint32_t member) const;

  // The decoration's own operands, where it is present. Decoration groups are seen through.
  std::optional<std::span<const uint32_t>> decoration(Id id, spv::Decoration decoration) const;
  std::optional<std::span<const uint32_t>> member_decoration(Id type, uint32_t member,
                                                             spv::Decoration decoration) const;

  // The bits of a scalar OpConstant, OpConstantTrue, OpConstantFalse or OpConstantNull, zero-extended from its width.
  std::optional<uint64_t> scalar_constant_bits(Id id) const;

  // The file that the module came from, as a place for diagnostics.
  Location origin() const;
  // The place that an OpLine names, with the source's text where the module or its origin has it.
  Location location_of_line(const Instruction& line) const;

  Module clone() const;
};

}  // namespace lanewise::spirv
