// Adds to a module, new or read, and puts each instruction where the specification wants it.
//
// What has no identity is interned: asking for a type or a constant that the module has gives the id that it has.
// Structs and specialisation constants do have an identity, and are new each time.
//
// While a builder is in use, let nothing else add types or constants to its module. It does not judge what is built;
// validate() does. An instruction must fit the grammar, and in 65,535 words.
#pragma once

#include <map>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

class Builder {
 public:
  explicit Builder(Module& module);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Module& module() const { return module_; }

  // The module's preamble. Saying one of the first four again adds nothing.

  void require(spv::Capability capability);
  void require_extension(std::string_view name);
  Id import(std::string_view instruction_set);
  void set_memory_model(spv::AddressingModel addressing, spv::MemoryModel memory);
  void entry_point(spv::ExecutionModel stage, Id function, std::string_view name, std::span<const Id> interface = {});
  // For a mode whose operands are literals.
  void execution_mode(Id function, spv::ExecutionMode mode, const Operands& operands = {});

  // Names, and decorations whose operands are literals.

  void name(Id id, std::string_view text);
  void name_member(Id type, uint32_t member, std::string_view text);
  void decorate(Id id, spv::Decoration decoration, const Operands& operands = {});
  void decorate_member(Id type, uint32_t member, spv::Decoration decoration, const Operands& operands = {});

  // Types. Arrays that differ in their stride are different types, and a stride of 0 means none.

  Id void_type();
  Id bool_type();
  Id int_type(uint32_t bits = 32);
  Id uint_type(uint32_t bits = 32);
  Id float_type(uint32_t bits = 32);
  Id vector_type(Id component, uint32_t count);
  Id matrix_type(Id column, uint32_t count);
  Id array_type(Id element, Id length, uint32_t stride = 0);
  Id runtime_array_type(Id element, uint32_t stride = 0);
  Id struct_type(const std::vector<Id>& members);
  Id pointer_type(spv::StorageClass storage, Id pointee);
  Id function_type(Id result, const std::vector<Id>& parameters = {});
  // Any other, such as an image.
  Id type(spv::Op opcode, const Operands& operands = {});

  // Constants. The first two take a scalar type, or a vector type whose components are then all alike.

  // The value converted to the type. A floating-point value needs a floating-point type.
  template <typename T>
    requires std::is_arithmetic_v<T>
  Id constant(Id type, T value) {
    if (std::is_floating_point_v<T> || holds_floats(type)) return float_constant(type, static_cast<double>(value));
    return constant_with_bits(type, static_cast<uint64_t>(value));
  }
  Id constant_with_bits(Id type, uint64_t bits);
  Id composite_constant(Id type, const std::vector<Id>& parts);
  Id null_constant(Id type);
  Id undefined(Id type);
  Id spec_constant(Id scalar_type, uint32_t spec_id, uint64_t default_bits);

  // Variables, by the type that they hold.

  Id global_variable(spv::StorageClass storage, Id type, Id initializer = Id::none);
  // It goes at the start of the function's first block, wherever code is being added.
  Id local_variable(Function& function, Id type, Id initializer = Id::none);

  // Functions, and the place where code goes.

  // With its parameters and its first block, where code goes next.
  Function& begin_function(Id result_type, const std::vector<Id>& parameter_types = {});
  // A last block, where code goes next. To branch to a block before it is begun, take its label from Module::new_id().
  Block& begin_block(Function& function, Id label = Id::none);
  void append_to(Block& block);
  void insert_before(Block& block, Instruction& instruction);

  // Code.

  // An instruction that has a result, and one that has none.
  Id emit(spv::Op opcode, Id type, const Operands& operands);
  void emit(spv::Op opcode, const Operands& operands = {});
  Id load(Id pointer);
  void store(Id pointer, Id value);
  // Works out the type of the result. An index into a struct must be a constant.
  Id access_chain(Id base, const std::vector<Id>& indices);
  Id call(Id function, const std::vector<Id>& arguments = {});
  Id extended(std::string_view instruction_set, Word instruction, Id type, const std::vector<Id>& operands);
  // Keeps the result id and type, and so the instruction's uses, names and decorations.
  void replace(Instruction& instruction, spv::Op opcode, const Operands& operands);

 private:
  // All that makes two interned instructions the same.
  struct Identity {
    spv::Op opcode = spv::Op::OpNop;
    Id type = Id::none;
    std::vector<uint32_t> operands;
    uint32_t stride = 0;

    auto operator<=>(const Identity&) const = default;
  };

  Identity identity_of(const Instruction& instruction) const;
  Id intern(spv::Op opcode, Id type, const Operands& operands, uint32_t stride = 0);
  Id define(spv::Op opcode, Id type, const Operands& operands);
  void declare(spv::Op opcode, const Operands& operands);
  const Instruction* find_declared(spv::Op opcode, const Operands& operands) const;
  void place(Instruction& instruction);

  const Instruction& component_of(Id type) const;
  bool holds_floats(Id type) const;
  Id float_constant(Id type, double value);
  const Instruction& pointer_type_of(Id pointer) const;

  Module& module_;
  std::map<Identity, Id> interned_;
  Block* block_ = nullptr;
  Instruction* position_ = nullptr;  // null for the block's end
};

}  // namespace lanewise::spirv
