// Turns a program into SPIR-V. For each instruction it fetches the operands, runs the opcode's action, and stores the
// results. Every source is read before any channel is written.
#pragma once

#include "front/tgsi/action.h"
#include "front/tgsi/emit/interface.h"

namespace lanewise::tgsi {

class Translator {
 public:
  Translator(spirv::Module& module, const Program& translated, const Actions& actions);

  Result<> translate();
  // For compile_action, of the program's only instruction.
  Result<> translate_action();

  // For actions.

  const Instruction& instruction() const { return *instruction_; }
  // Runs another opcode's action on values, which are reinterpreted as the types that it takes.
  Id apply(std::string_view opcode, std::vector<Id> arguments);
  // A vector that fills a register, after the operand's swizzle and modifiers.
  Id fetch(const Operand& source, Scalar scalar);
  Id modify(const Operand& source, Scalar scalar, Id bits);
  // Translates the instructions from `first` up to `end`.
  void run(uint32_t first, uint32_t end);
  Id subroutine(uint32_t position) const { return subroutines_.at(position); }

  const Program& program;
  Writer build;
  Resources resources;
  Registers registers;
  Interface interface;

 private:
  // None where a channel is not written.
  using Channels = std::array<Id, 4>;

  Id function(std::string_view name, uint32_t first, uint32_t end);
  void execute();
  Id apply(const Action& action, std::vector<Id> arguments);
  Channels by_channel(const std::vector<Id>& sources);
  Channels spread(Scalar scalar, Id result);
  std::vector<Id> words_of(Scalar scalar, Id result);

  const Actions& actions_;
  const Instruction* instruction_ = nullptr;
  std::map<uint32_t, Id> subroutines_;
};

}  // namespace lanewise::tgsi
