// Turns instructions into operations. Each family of instructions has a file that holds its handlers and chooses among
// them; this is what those files share.
//
// The first error is kept, and decoding stops after that instruction. The validator does not look at the operand types
// of every extension, so a family requires whatever its handlers need to stay inside their rows.
#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include <lanewise/spirv/constants.h>

#include "back/reference/context.h"

namespace lanewise::reference {

// Fills in a program that has its module, entry point and subgroup size.
Result<> decode(Program& program);

// What is known about a pointer before anything runs.
struct Pointee {
  spv::StorageClass storage;
  spirv::Layout layout;
  std::optional<Cell> pointer;  // where that is a constant

  // Such a pointer counts scalars and not bytes.
  bool is_per_invocation() const {
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ||
           storage == spv::StorageClass::Input;
  }
};

class Decoder {
 public:
  Decoder(Program& decoded, spirv::Constants constants);

  Program& program;
  const spirv::Module& module;

  // The instruction at hand.

  void begin(const spirv::Instruction& current, const spirv::Instruction* line);
  const spirv::Instruction& instruction() const { return *instruction_; }
  spv::Op opcode() const { return instruction_->opcode(); }
  // Arguments are operands, less the two that name an extended instruction.
  spirv::Id argument_id(size_t index) const;
  Value argument(size_t index) { return value(argument_id(index)); }
  size_t argument_count() const;
  Value result() { return value(instruction_->result()); }
  // Makes the result another name for these rows.
  void alias(Row row);

  // Values and types.

  Value value(spirv::Id id);
  Value temporary(spirv::Id type);
  Value constant(Cell bits);
  // A value of the type, in no rows yet.
  Value shape_of(spirv::Id type);
  spirv::Id part_type(spirv::Id type, uint32_t index) const;
  uint64_t scalar_count(spirv::Id type);
  uint64_t scalars_before(spirv::Id type, uint32_t index);
  const spirv::Layout& layout_of(spirv::Id type, spirv::Packing packing);
  spirv::Packing packing_of(spv::StorageClass storage) const;

  Pointee pointee(spirv::Id pointer);
  void set_pointee(spirv::Id pointer, const Pointee& target) { pointees_.insert_or_assign(pointer, target); }

  // Operations.

  Operation& emit(Handler handler, const Value& to = {}, std::initializer_list<Value> operands = {});
  // For a handler that takes a `const Detail&` as its third parameter.
  template <auto handler, typename Detail>
  Operation& emit_with(Detail detail, const Value& to = {}, std::initializer_list<Value> operands = {}) {
    const Handler with_detail = [](Context& context, const Operation& op) {
      handler(context, op, *static_cast<const Detail*>(op.detail.get()));
    };
    Operation& emitted = emit(with_detail, to, operands);
    emitted.detail = std::shared_ptr<const void>(new Detail(std::move(detail)));
    return emitted;
  }
  // Requires that the first `arity` operands are as long as the result, or scalars.
  void require_componentwise(const Operation& operation, size_t arity);
  // Counts toward limits::inlined_operations.
  void spend(uint64_t operations);
  uint64_t spent() const { return spent_; }

  // Errors.

  void require(bool has_fitting_operands);
  // Says that `what` is not supported on this device.
  void refuse(const std::string& what);
  void exceed(const std::string& message);
  void exceed_operations();
  const std::optional<Error>& error() const { return error_; }
  // "OpIAdd", or "Sqrt of GLSL.std.450".
  std::string instruction_name() const;

 private:
  Value allocate(Value shape);
  void define_constant(const spirv::Constant& constant, Row row);
  void declare_variable(const spirv::Instruction& declaration, Row pointer);
  void place_variable(Variable& variable, const spirv::Layout& layout);
  void fail(Failure kind, const std::string& message);

  spirv::Constants constants_;
  const spirv::Instruction* instruction_ = nullptr;
  const spirv::Instruction* line_ = nullptr;
  bool has_emitted_ = false;
  uint64_t spent_ = 0;
  std::optional<Error> error_;

  // Each has the bit of a width set, such as 16 or 32, where the execution mode names it.
  uint32_t flushed_widths_ = 0;
  uint32_t truncated_widths_ = 0;
  uint64_t private_bytes_ = 0;

  std::unordered_map<spirv::Id, uint64_t> scalar_counts_;
  std::map<std::pair<spirv::Id, spirv::Packing>, spirv::Layout> layouts_;
  std::unordered_map<spirv::Id, Pointee> pointees_;
  std::unordered_map<Cell, Value> unnamed_constants_;
};

}  // namespace lanewise::reference
