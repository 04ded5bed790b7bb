// Declares the capabilities and extensions that new instructions need.
//
// The grammar knows what opcodes and enumerants need. What depends on types is only in the specification's prose.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "spirv/operands.h"

namespace lanewise::spirv {

class Requirements {
 public:
  explicit Requirements(Module& module);

  // Even where another implies it.
  void declare(spv::Capability capability);
  void declare_extension(std::string_view name);

  void meet(const InstructionWords& instruction, std::span<const Operand> operands);
  // To be told of each type, in order.
  void note_global(const Instruction& global);

 private:
  bool has(spv::Capability capability) const { return enabled_.contains(capability); }
  bool has_extension(std::string_view name) const;
  void enable(spv::Capability capability);
  void need(spv::Capability capability);
  void need_extension_of(const GrammarEntry& entry);
  void need_all_of(const GrammarEntry* entry);
  void meet_operand(const InstructionWords& instruction, const Operand& operand);
  void meet_types(const InstructionWords& instruction);
  void meet_image(std::span<const uint32_t> operands);
  void meet_atomic(const InstructionWords& instruction);
  void meet_storage(spv::StorageClass storage, Id pointee);
  void meet_arithmetic(uint8_t narrow);
  uint8_t narrow_in(Id type) const;

  Module& module_;
  std::unordered_set<spv::Capability> enabled_;  // declared or implied
  std::unordered_map<Id, uint8_t> narrow_;       // the kinds of 8- and 16-bit numbers in each type that has any
};

}  // namespace lanewise::spirv
