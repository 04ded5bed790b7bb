// Makes a module from a stream of instructions, for the binary reader and the assembler alike.
//
// It checks what the IR's own invariants need: operands fit the grammar, ids are defined once, sections come in order,
// blocks are closed, and types nest within the limits. What the instructions mean is for the validator.
#pragma once

#include "spirv/operands.h"

namespace lanewise::spirv {

class Loader {
 public:
  enum class Positions : uint8_t { word_offsets, lines };

  // Ids must be less than `id_limit`.
  Loader(Header header, Location origin, uint32_t id_limit, Positions positions);

  // `words` are those after the one that holds the opcode.
  Result<> add(uint32_t opcode, std::span<const uint32_t> words, uint32_t position);
  Result<Module> finish(uint32_t position) &&;

  // As far as it has been loaded.
  const Module& module() const { return module_; }

 private:
  struct ForwardUse {
    Id id;
    uint32_t position;
  };
  struct TypeSize {
    uint32_t depth = 1;
    uint64_t parts = 1;
  };

  Error fault(std::string_view message, Failure kind = Failure::bad_input) const;
  Failure failure_for_unknown(uint32_t value) const;

  Result<> check_range(Id id) const;
  Result<> note_use(Id id);
  Result<> check_operands(const InstructionWords& instruction);
  Result<> check_type(const Instruction& type);

  Result<> place(Instruction& instruction);
  Result<> place_outside_functions(Instruction& instruction);
  Result<> place_between_blocks(Instruction& instruction);
  Result<> end_function();

  Module module_;
  OperandDecoder decoder_{module_};
  uint32_t id_limit_;
  Positions positions_;
  uint32_t position_ = 0;

  Section section_ = Section::capabilities;
  Function* open_function_ = nullptr;
  Block* open_block_ = nullptr;
  std::vector<ForwardUse> forward_uses_;
  std::unordered_map<Id, TypeSize> type_sizes_;  // of aggregates and pointers, those declared forward included
};

}  // namespace lanewise::spirv
