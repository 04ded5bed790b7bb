#include <algorithm>

#include <lanewise/spirv/builder.h>
#include <lanewise/spirv/constants.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/fold.h"
#include "spirv/newer.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

// Of the instructions among the globals, those that are not told apart by their ids.
bool can_intern(Op opcode) {
  switch (opcode) {
    case Op::OpTypeStruct:
    case Op::OpVariable:
    case Op::OpSpecConstantTrue:
    case Op::OpSpecConstantFalse:
    case Op::OpSpecConstant:
    case Op::OpSpecConstantComposite:
    case Op::OpSpecConstantOp: return false;
    default: return !is_extended_instruction(opcode) && opcode != newer::OpSpecConstantCompositeReplicateEXT;
  }
}

Operands variable_operands(spv::StorageClass storage, Id initializer) {
  return initializer == Id::none ? Operands{storage} : Operands{storage, initializer};
}

}  // namespace

Builder::Builder(Module& module) : module_(module) {
  for (const Instruction& global : module.section(Section::globals)) {
    if (global.result() != Id::none && can_intern(global.opcode())) {
      interned_.try_emplace(identity_of(global), global.result());
    }
  }
}

void Builder::require(spv::Capability capability) {
  if (!module_.has_capability(capability)) declare(Op::OpCapability, {capability});
}

void Builder::require_extension(std::string_view name) {
  const Operands operands = Operands().add_string(name);
  if (find_declared(Op::OpExtension, operands) == nullptr) declare(Op::OpExtension, operands);
}

Id Builder::import(std::string_view instruction_set) {
  const Operands operands = Operands().add_string(instruction_set);
  const Instruction* known = find_declared(Op::OpExtInstImport, operands);
  return known != nullptr ? known->result() : define(Op::OpExtInstImport, Id::none, operands);
}

void Builder::set_memory_model(spv::AddressingModel addressing, spv::MemoryModel memory) {
  if (Instruction* known = module_.section(Section::memory_model).first()) {
    replace(*known, Op::OpMemoryModel, {addressing, memory});
  } else {
    declare(Op::OpMemoryModel, {addressing, memory});
  }
}

void Builder::entry_point(spv::ExecutionModel stage, Id function, std::string_view name,
                          std::span<const Id> interface) {
  declare(Op::OpEntryPoint, Operands{stage, function}.add_string(name).add_all(interface));
}

void Builder::execution_mode(Id function, spv::ExecutionMode mode, const Operands& operands) {
  declare(Op::OpExecutionMode, Operands{function, mode}.add_all(operands));
}

void Builder::name(Id id, std::string_view text) { declare(Op::OpName, Operands{id}.add_string(text)); }

void Builder::name_member(Id type, uint32_t member, std::string_view text) {
  declare(Op::OpMemberName, Operands{type, member}.add_string(text));
}

void Builder::decorate(Id id, spv::Decoration decoration, const Operands& operands) {
  declare(Op::OpDecorate, Operands{id, decoration}.add_all(operands));
}

void Builder::decorate_member(Id type, uint32_t member, spv::Decoration decoration, const Operands& operands) {
  declare(Op::OpMemberDecorate, Operands{type, member, decoration}.add_all(operands));
}

Id Builder::void_type() { return type(Op::OpTypeVoid); }
Id Builder::bool_type() { return type(Op::OpTypeBool); }
Id Builder::int_type(uint32_t bits) { return type(Op::OpTypeInt, {bits, 1}); }
Id Builder::uint_type(uint32_t bits) { return type(Op::OpTypeInt, {bits, 0}); }
Id Builder::float_type(uint32_t bits) { return type(Op::OpTypeFloat, {bits}); }
Id Builder::vector_type(Id component, uint32_t count) { return type(Op::OpTypeVector, {component, count}); }
Id Builder::matrix_type(Id column, uint32_t count) { return type(Op::OpTypeMatrix, {column, count}); }
Id Builder::struct_type(const std::vector<Id>& members) { return type(Op::OpTypeStruct, Operands().add_all(members)); }
Id Builder::pointer_type(spv::StorageClass storage, Id pointee) { return type(Op::OpTypePointer, {storage, pointee}); }

Id Builder::array_type(Id element, Id length, uint32_t stride) {
  return intern(Op::OpTypeArray, Id::none, {element, length}, stride);
}

Id Builder::runtime_array_type(Id element, uint32_t stride) {
  return intern(Op::OpTypeRuntimeArray, Id::none, {element}, stride);
}

Id Builder::function_type(Id result, const std::vector<Id>& parameters) {
  return type(Op::OpTypeFunction, Operands{result}.add_all(parameters));
}

Id Builder::type(Op opcode, const Operands& operands) {
  return can_intern(opcode) ? intern(opcode, Id::none, operands) : define(opcode, Id::none, operands);
}

Id Builder::constant_with_bits(Id type, uint64_t bits) {
  const Instruction& definition = module_.at(type);
  if (definition.opcode() == Op::OpTypeVector) {
    const Id component = constant_with_bits(definition.id_operand(0), bits);
    return composite_constant(type, std::vector<Id>(definition.operand(1), component));
  }
  if (is_number_type(definition)) return intern(Op::OpConstant, type, literal_of(definition, bits));
  LW_ASSERT(definition.opcode() == Op::OpTypeBool);
  return intern(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, type, {});
}

Id Builder::composite_constant(Id type, const std::vector<Id>& parts) {
  const Operands operands = Operands().add_all(parts);
  const bool is_plain = std::ranges::all_of(parts, [&](Id part) { return can_intern(module_.at(part).opcode()); });
  return is_plain ? intern(Op::OpConstantComposite, type, operands)
                  : define(Op::OpSpecConstantComposite, type, operands);
}

Id Builder::null_constant(Id type) { return intern(Op::OpConstantNull, type, {}); }
Id Builder::undefined(Id type) { return intern(Op::OpUndef, type, {}); }

Id Builder::spec_constant(Id scalar_type, uint32_t spec_id, uint64_t default_bits) {
  const Instruction& definition = module_.at(scalar_type);
  const Id id = is_number_type(definition)
                    ? define(Op::OpSpecConstant, scalar_type, literal_of(definition, default_bits))
                    : define(default_bits != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse, scalar_type, {});
  decorate(id, spv::Decoration::SpecId, {spec_id});
  return id;
}

Id Builder::global_variable(spv::StorageClass storage, Id type, Id initializer) {
  return define(Op::OpVariable, pointer_type(storage, type), variable_operands(storage, initializer));
}

Id Builder::local_variable(Function& function, Id type, Id initializer) {
  LW_ASSERT(!function.blocks().empty());
  constexpr auto storage = spv::StorageClass::Function;
  const Id pointer = pointer_type(storage, type);
  Instruction& variable =
      module_.create(Op::OpVariable, pointer, module_.new_id(), variable_operands(storage, initializer));
  InstructionList& entry = function.blocks().front().instructions();
  return entry.insert_before(entry.first(), variable).result();
}

Function& Builder::begin_function(Id result_type, const std::vector<Id>& parameter_types) {
  const Operands operands = {spv::FunctionControlMask::MaskNone, function_type(result_type, parameter_types)};
  Function& function = module_.add_function(module_.create(Op::OpFunction, result_type, module_.new_id(), operands));
  for (const Id type : parameter_types) {
    function.header().push_back(module_.create(Op::OpFunctionParameter, type, module_.new_id(), {}));
  }
  begin_block(function);
  return function;
}

Block& Builder::begin_block(Function& function, Id label) {
  if (label == Id::none) label = module_.new_id();
  Block& block = function.blocks().emplace_back(module_.create(Op::OpLabel, Id::none, label, {}));
  append_to(block);
  return block;
}

void Builder::append_to(Block& block) {
  block_ = &block;
  position_ = nullptr;
}

void Builder::insert_before(Block& block, Instruction& instruction) {
  block_ = &block;
  position_ = &instruction;
}

Id Builder::emit(Op opcode, Id type, const Operands& operands) {
  const Id result = module_.new_id();
  place(module_.create(opcode, type, result, operands));
  return result;
}

void Builder::emit(Op opcode, const Operands& operands) { place(module_.create(opcode, Id::none, Id::none, operands)); }

Id Builder::load(Id pointer) { return emit(Op::OpLoad, pointer_type_of(pointer).id_operand(1), {pointer}); }

void Builder::store(Id pointer, Id value) { emit(Op::OpStore, {pointer, value}); }

Id Builder::access_chain(Id base, const std::vector<Id>& indices) {
  const Instruction& pointer = pointer_type_of(base);
  Id part = pointer.id_operand(1);
  for (const Id index : indices) {
    const Instruction& whole = module_.at(part);
    const std::optional<uint64_t> operand =
        whole.opcode() == Op::OpTypeStruct ? module_.scalar_constant_bits(index) : 0;
    LW_ASSERT(operand.has_value());
    part = whole.id_operand(*operand);
  }
  const Id result_type = pointer_type(static_cast<spv::StorageClass>(pointer.operand(0)), part);
  return emit(Op::OpAccessChain, result_type, Operands{base}.add_all(indices));
}

Id Builder::call(Id function, const std::vector<Id>& arguments) {
  return emit(Op::OpFunctionCall, module_.at(function).type(), Operands{function}.add_all(arguments));
}

Id Builder::extended(std::string_view instruction_set, Word instruction, Id type, const std::vector<Id>& operands) {
  return emit(Op::OpExtInst, type, Operands{import(instruction_set), instruction}.add_all(operands));
}

void Builder::replace(Instruction& instruction, Op opcode, const Operands& operands) {
  module_.replace(instruction, opcode, operands);
}

Builder::Identity Builder::identity_of(const Instruction& instruction) const {
  const auto stride = module_.decoration(instruction.result(), spv::Decoration::ArrayStride);
  const std::span<const uint32_t> operands = instruction.operands();
  return {instruction.opcode(), instruction.type(), {operands.begin(), operands.end()}, stride ? stride->front() : 0};
}

Id Builder::intern(Op opcode, Id type, const Operands& operands, uint32_t stride) {
  const Identity wanted{opcode, type, {operands.words().begin(), operands.words().end()}, stride};
  Id& id = interned_[wanted];
  // It may have been erased or changed since it was last seen.
  if (const Instruction* known = module_.find(id); known != nullptr && identity_of(*known) == wanted) return id;
  id = define(opcode, type, operands);
  if (stride != 0) decorate(id, spv::Decoration::ArrayStride, {stride});
  return id;
}

Id Builder::define(Op opcode, Id type, const Operands& operands) {
  return module_.add_to_section(module_.create(opcode, type, module_.new_id(), operands)).result();
}

void Builder::declare(Op opcode, const Operands& operands) {
  module_.add_to_section(module_.create(opcode, Id::none, Id::none, operands));
}

const Instruction* Builder::find_declared(Op opcode, const Operands& operands) const {
  for (const Instruction& declared : module_.section(section_of(opcode))) {
    if (std::ranges::equal(declared.operands(), operands.words())) return &declared;
  }
  return nullptr;
}

void Builder::place(Instruction& instruction) {
  LW_ASSERT(block_ != nullptr);
  block_->instructions().insert_before(position_, instruction);
}

const Instruction& Builder::component_of(Id type) const {
  const Instruction& definition = module_.at(type);
  return definition.opcode() == Op::OpTypeVector ? module_.at(definition.id_operand(0)) : definition;
}

bool Builder::holds_floats(Id type) const { return component_of(type).opcode() == Op::OpTypeFloat; }

Id Builder::float_constant(Id type, double value) {
  LW_ASSERT(holds_floats(type));
  return constant_with_bits(type, float_bits(value, width_of(component_of(type))));
}

const Instruction& Builder::pointer_type_of(Id pointer) const {
  const Instruction& definition = module_.at(module_.at(pointer).type());
  LW_ASSERT(definition.opcode() == Op::OpTypePointer);
  return definition;
}

}  // namespace lanewise::spirv
