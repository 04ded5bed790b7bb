// Walks the instructions in a module's blocks, and lets hooks change them.
//
//   Transformer edit(module);
//   edit.on(spv::Op::OpFNegate, [&](Instruction& negate) {
//     edit.replace(spv::Op::OpFMul, {negate.id_operand(0), edit.before().constant(negate.type(), -1)});
//   });
//   return edit.run();
//
// An instruction is kept unless its hook says otherwise, and what a hook adds is not visited. Types, constants,
// variables and decorations go straight to their sections, and interfaces are completed at the end.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include <lanewise/pass.h>

namespace lanewise::spirv {

class Transformer {
 public:
  using Hook = std::function<void(Instruction&)>;

  explicit Transformer(Module& module) : build_(module) {}

  // An opcode has one hook, the last given. on_other() is for the opcodes that have none.
  Transformer& on(spv::Op opcode, Hook hook);
  Transformer& on_other(Hook hook);
  // The first error ends the walk. It reports the changes made through this class and its builder.
  Result<Changed> run();
  // For the types, constants, variables and functions that hooks share. It may be used before the walk.
  Builder& builder() { return build_; }

  // For a hook, about the instruction that it was given.

  // The builder, set to add code just before or just after it, though never among phis or variables, or between a merge
  // instruction and its branch. Inside the code of an `if`, loop or switch that it is adding, it stays where it is.
  Builder& before();
  Builder& after();
  // Keeps the result id and type, and so the instruction's uses, names and decorations.
  void replace(spv::Op opcode, const Operands& operands);
  // Removes it, and when the walk ends gives its uses to another value of its type.
  void replace_with(Id value);
  // When the hook returns. Its result stays defined for later hooks, but by the end of the walk nothing may use it.
  void remove();
  void fail(Error error);

  // Null outside a hook.
  Function* function() const { return function_; }
  Block* block() const { return current_ != nullptr ? &holder_of(*current_) : nullptr; }

 private:
  bool is_in_hook();
  const Hook* hook_for(spv::Op opcode) const;
  Block& holder_of(const Instruction& instruction) const;
  Builder& stand_at(Instruction& position);
  Result<> visit(Instruction& instruction);
  Result<> settle_uses();

  Builder build_;
  std::unordered_map<spv::Op, Hook> hooks_;
  Hook other_;

  Function* function_ = nullptr;
  Block* block_ = nullptr;  // where the instruction was when the walk began
  Instruction* current_ = nullptr;
  Instruction* following_ = nullptr;
  Instruction* after_phis_ = nullptr;  // found once in a hook, so that what it adds there keeps its order
  size_t reported_edits_ = 0;
  bool removes_ = false;
  InstructionList removed_;
  std::optional<Error> failure_;
  std::unordered_map<Id, Id> replacements_;
};

}  // namespace lanewise::spirv
