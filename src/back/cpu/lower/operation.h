// One instruction, as the code that lowers it wants to see it.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

class Operation {
 public:
  // An extended instruction's own operands begin at `first_operand`.
  Operation(Context& owner, const Instruction& lowered, size_t first_operand = 0)
      : context(owner), instruction(lowered), mode(owner.float_controls.of(lowered)), first_(first_operand) {}

  Context& context;
  const Instruction& instruction;
  const FloatMode mode;  // of its result

  spv::Op opcode() const { return instruction.opcode(); }
  size_t operand_count() const { return instruction.operand_count() - first_; }
  uint32_t literal(size_t index) const { return instruction.operand(first_ + index); }
  Id id(size_t index) const { return Id{literal(index)}; }
  // Of an id that names a scalar constant.
  uint32_t constant(size_t index) const { return context.module.scalar_constant_bits(id(index)).value_or(0); }

  const Layout& layout(size_t index) const { return context.layout(context.type_of(id(index))); }
  const Layout& result_layout() const { return context.layout(instruction.type()); }
  // Of the first scalar.
  spirv::ScalarType scalar_type(size_t index) const;
  spirv::ScalarType result_scalar_type() const;
  Type result_type() const { return lane_type(result_scalar_type()); }

  // As they are held.
  Values scalars(size_t index) const;
  Value scalar(size_t index) const { return scalars(index).front(); }
  // With halves widened to floats, and denormals flushed where the shader asks.
  Values numbers(size_t index) const;
  Value number(size_t index) const { return numbers(index).front(); }

  // These define the result, and return true so that a family can end with them.
  bool give(Operand operand) const;
  // For values that are moved and not computed.
  bool give_bits(Values values) const { return give(Operand{std::move(values)}); }
  // Floats are narrowed where the result has halves, and denormals flushed where the shader asks.
  bool give(Values values) const;
  bool give(Value value) const { return give(Values{value}); }

  // Applies a function of one to four numbers to each component. A scalar operand serves every component.
  template <typename Function>
  bool each(const Function& function) const {
    return each_of<arity<Function>()>(function, std::make_index_sequence<arity<Function>()>());
  }
  bool each(Op op) const;

 private:
  template <typename Function>
  static constexpr size_t arity() {
    if (std::is_invocable_v<Function, Value>) return 1;
    if (std::is_invocable_v<Function, Value, Value>) return 2;
    return std::is_invocable_v<Function, Value, Value, Value> ? 3 : 4;
  }

  template <size_t count, typename Function, size_t... index>
  bool each_of(const Function& function, std::index_sequence<index...> /*indices*/) const {
    return map_components(count, [&](const Values& inputs) { return function(inputs[index]...); });
  }
  bool map_components(size_t count, const std::function<Value(const Values&)>& function) const;

  size_t first_;
};

// The families of instructions. Each lowers those that it knows, and returns false for any other.
bool lower_access(const Operation& op);
bool lower_arithmetic(const Operation& op);
bool lower_composite(const Operation& op);
bool lower_conversion(const Operation& op);
bool lower_image(const Operation& op);
bool lower_integer_dot(const Operation& op);
bool lower_linear_algebra(const Operation& op);
bool lower_subgroup(const Operation& op);
bool lower_synchronization(const Operation& op);
// Of GLSL.std.450, by their number there.
bool lower_glsl_std(const Operation& op, uint32_t number);
bool lower_glsl_geometry(const Operation& op, uint32_t number);
bool lower_glsl_packing(const Operation& op, uint32_t number);
// Of other extended sets. They also return false for operands of the wrong types.
bool lower_amd_ballot(const Operation& op, uint32_t number);
bool lower_amd_gcn(const Operation& op, uint32_t number);
bool lower_amd_trinary(const Operation& op, uint32_t number);
bool lower_debug_printf(const Operation& op, uint32_t number);

// Reads the clock into one 64-bit integer or two words.
bool give_time(const Operation& op);

// Any instruction but those of control flow. One that no family knows is refused.
void lower_instruction(Context& context, const Instruction& instruction);

}  // namespace lanewise::cpu::lowering
