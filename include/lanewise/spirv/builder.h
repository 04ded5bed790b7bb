// Adds to a module, new or read, and puts each instruction where the specification wants it.
//
// What has no identity is interned: asking for a type or a constant that the module has gives the id that it has.
// Structs and specialisation constants do have an identity, and are new each time.
//
// The capabilities and extensions that an instruction needs are declared along with it, so set the module's version
// first. End with finish(). While a builder is in use, let nothing else add types or constants to its module.
//
// A call that cannot be right, such as loading from what is no pointer, adds no instruction and gives Id::none, and
// finish() returns the first such mistake. One that nobody asks for ends the program when the builder is destroyed.
// Whether the whole makes sense is for validate() to say.
#pragma once

#include <functional>

#include <lanewise/spirv/module.h>

namespace lanewise::spirv {

// Adds code where the builder then stands. An empty one adds nothing.
using Code = std::function<void()>;

// The parts of a loop, in the order that they run. Each may be left out.
struct LoopCode {
  Code phis = {};                      // in the header, which can hold no control flow
  std::function<Id()> condition = {};  // false leaves the loop
  Code body = {};
  Code step = {};                      // where continue_() goes
  std::function<Id()> repeat_if = {};  // as in do-while
};

struct SwitchCase {
  std::vector<int64_t> values = {};  // none for the default
  Code body = {};
  bool falls_through = false;
};

// The blocks from which each side of an `if` goes on to what follows; none for a side that never does.
struct BranchEnds {
  Id if_true = Id::none;
  Id if_false = Id::none;
};

struct Incoming {
  Id value = Id::none;
  Id block = Id::none;
};

struct BlockMember {
  std::string name;
  Id type = Id::none;
};

class Builder {
 public:
  explicit Builder(Module& module);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  ~Builder();

  Module& module() const { return module_; }
  // Completes every entry point's interface, in one walk of the module, or returns the first mistake.
  Result<> finish();
  // Only the first mistake so far, in constant time.
  Result<> status();

  // The module's preamble. Saying one of the first four again adds nothing.

  void require(spv::Capability capability);
  void require_extension(std::string_view name);
  Id import(std::string_view instruction_set);
  void set_memory_model(spv::AddressingModel addressing, spv::MemoryModel memory);
  // The interface gains the variables that the function and its callees use, now and at finish().
  // A module that has no memory model yet gets Logical GLSL450.
  void entry_point(spv::ExecutionModel stage, Id function, std::string_view name, std::span<const Id> interface = {});
  void compute_entry_point(Id function, std::string_view name, std::array<uint32_t, 3> local_size = {1, 1, 1});
  // For a mode whose operands are literals.
  void execution_mode(Id function, spv::ExecutionMode mode, const Operands& operands = {});

  // Names, and decorations whose operands are literals.

  Id add_string(std::string_view text);  // unlike the module's, it does not slow down as names are added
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

  // Constants. constant() and constant_with_bits() take a scalar type, or a vector type whose components are then all
  // alike.

  // The value converted to the type. A floating-point value needs a floating-point type.
  template <typename T>
    requires std::is_arithmetic_v<T>
  Id constant(Id type, T value) {
    if (std::is_floating_point_v<T> || holds_floats(type)) return float_constant(type, static_cast<double>(value));
    return constant_with_bits(type, static_cast<uint64_t>(value));
  }
  Id uint_constant(uint32_t value) { return constant(uint_type(), value); }
  Id int_constant(int32_t value) { return constant(int_type(), value); }
  Id float_constant(float value) { return constant(float_type(), value); }
  Id constant_with_bits(Id type, uint64_t bits);
  Id composite_constant(Id type, const std::vector<Id>& parts);
  Id null_constant(Id type);
  Id undefined(Id type);
  Id spec_constant(Id scalar_type, uint32_t spec_id, uint64_t default_bits);

  // Variables, by the type that they hold.

  Id global_variable(spv::StorageClass storage, Id type, Id initializer = Id::none);
  // It goes at the start of the function's first block, wherever code is being added.
  Id local_variable(Function& function, Id type, Id initializer = Id::none);
  // The module's variable for a built-in, made if need be. Those of compute shaders and subgroups need no type.
  Id built_in(spv::BuiltIn which, Id type = Id::none, spv::StorageClass storage = spv::StorageClass::Input);
  // A variable that holds a new block, laid out by std430, or for a uniform buffer by std140. Arrays and structs in it
  // become copies that carry the layout, unless they have one. Matrices are column-major.
  Id storage_buffer(uint32_t set, uint32_t binding, const std::vector<BlockMember>& members);
  Id uniform_buffer(uint32_t set, uint32_t binding, const std::vector<BlockMember>& members);
  Id push_constants(const std::vector<BlockMember>& members);

  // Functions, and the place where code goes.

  // With its parameters and its first block, where code goes next.
  Function& begin_function(Id result_type, const std::vector<Id>& parameter_types = {});
  // A last block, where code goes next. To branch to a block before it is begun, take its label from Module::new_id().
  Block& begin_block(Function& function, Id label = Id::none);
  void append_to(Block& block);
  void insert_before(Block& block, Instruction& instruction);
  Id current_block() const;
  // Whether code can go here, as it cannot after a return, a break or any other end of a block.
  bool is_open() const;

  // Structured control flow. Afterwards code goes where the paths meet, even if none gets there.
  // finish() then ends that block with OpUnreachable. In the middle of a block, these split the block.

  BranchEnds if_(Id condition, const Code& if_true, const Code& if_false = {});
  void loop(const LoopCode& code);
  // Counts up by one from `first` while below `end`.
  void for_range(Id first, Id end, const std::function<void(Id index)>& body);
  void switch_(Id selector, const std::vector<SwitchCase>& cases);
  void break_();  // out of the innermost loop or switch
  void continue_();
  void return_(Id value = Id::none);
  // It goes before the block's other code. A loop's back edge is added once its value is known.
  Id phi(Id type, const std::vector<Incoming>& incoming);
  void add_incoming(Id phi, Incoming incoming);

  // Arithmetic on scalars and vectors. The operands' type picks the opcode, signedness included, and both must have the
  // same, except that a scalar beside a vector is repeated. multiply() also takes matrices, as in linear algebra.

  Id add(Id a, Id b);
  Id subtract(Id a, Id b);
  Id multiply(Id a, Id b);
  Id divide(Id a, Id b);
  Id remainder(Id a, Id b);  // with the sign of `a`
  Id negate(Id value);
  Id dot(Id a, Id b);
  // Of bits or of booleans.
  Id and_(Id a, Id b);
  Id or_(Id a, Id b);
  Id xor_(Id a, Id b);
  Id not_(Id value);
  Id shift_left(Id value, Id count);
  Id shift_right(Id value, Id count);
  // As in C, only not_equal() is true of a NaN.
  Id equal(Id a, Id b);
  Id not_equal(Id a, Id b);
  Id less(Id a, Id b);
  Id less_equal(Id a, Id b);
  Id greater(Id a, Id b) { return less(b, a); }
  Id greater_equal(Id a, Id b) { return less_equal(b, a); }
  Id select(Id condition, Id if_true, Id if_false);
  // Keeps the value as a C cast does, between numbers and booleans of any kind.
  Id convert(Id type, Id value);
  Id extract(Id composite, const std::vector<uint32_t>& indices);
  Id construct(Id type, const std::vector<Id>& parts);
  Id type_of(Id value);

  // Any other code.

  // The factory for every opcode of the grammar. It goes in its section, or else where code goes, and is interned if it
  // can be. Gives the result id, if it has one; `type` is none if it has no type.
  Id make(spv::Op opcode, Id type, const Operands& operands = {});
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
  friend class Transformer;
  struct State;
  class Construct;
  class BlockLayout;
  struct Opcodes;
  using Words = std::span<const uint32_t>;

  Id mistake(std::string message);
  // Each of these three notes a mistake where its answer is null or false.
  const Instruction* definition_of(Id id);
  const Instruction* pointer_type_of(Id pointer);
  bool admit(spv::Op opcode, Id type, bool has_result, Words operands);

  Id intern(spv::Op opcode, Id type, Words operands, uint32_t stride = 0);
  Id define(spv::Op opcode, Id type, Words operands);
  void declare(spv::Op opcode, Words operands);
  Id place(spv::Op opcode, Id type, bool has_result, Words operands);

  void end_open_blocks(Function& function);
  bool holds_floats(Id type) const;
  Id float_constant(Id type, double value);
  Id block_variable(spv::StorageClass storage, const std::vector<BlockMember>& members);
  Id operate(const Opcodes& opcodes, Id a, Id b = Id::none);
  Id shaped_like(Id type, Id component);
  Id spread_like(Id type, Id value);

  Module& module_;
  std::unique_ptr<State> state_;
  Block* block_ = nullptr;
  Instruction* position_ = nullptr;  // null for the block's end
};

}  // namespace lanewise::spirv
