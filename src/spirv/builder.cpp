// The builder's declarations, types, constants and plain instructions, and its checks.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <lanewise/spirv/builder.h>
#include <lanewise/spirv/constants.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/builder_state.h"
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

uint64_t identity_hash(Op opcode, Id type, std::span<const uint32_t> operands, uint32_t stride) {
  const auto hash = [](std::span<const uint32_t> words) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
  };
  return hash(words_of(opcode, type, stride)) * 31 + hash(operands);
}

uint32_t declared_stride(const Module& module, const Instruction& global) {
  const auto stride = module.decoration(global.result(), spv::Decoration::ArrayStride);
  return stride ? stride->front() : 0;
}

bool is_type_or_constant(std::string_view opcode) {
  return opcode.starts_with("OpType") || opcode.starts_with("OpConstant") || opcode.starts_with("OpSpecConstant");
}

}  // namespace

Builder::Builder(Module& module) : module_(module), state_(std::make_unique<State>(module)) {
  for (const Instruction& global : module.section(Section::globals)) {
    if (global.result() == Id::none || !can_intern(global.opcode())) continue;
    const uint32_t stride = declared_stride(module, global);
    const uint64_t hash = identity_hash(global.opcode(), global.type(), global.operands(), stride);
    state_->interned[hash].push_back(global.result());
  }
}

Builder::~Builder() {
  if (!state_->mistake || state_->mistake_was_seen || std::uncaught_exceptions() > 0) return;
  fmt::print(stderr, "{}Builder::finish() returns this error to a program that calls it.\n",
             state_->mistake->to_string());
  std::abort();
}

Result<> Builder::status() {
  if (!state_->mistake) return {};
  state_->mistake_was_seen = true;
  return *state_->mistake;
}

Result<> Builder::finish() {
  for (Function& function : module_.functions()) end_open_blocks(function);
  LW_TRY(status());
  Interfaces interfaces(module_);
  for (Instruction& entry : module_.section(Section::entry_points)) LW_TRY(interfaces.complete(entry));
  return {};
}

void Builder::require(spv::Capability capability) {
  if (!module_.has_capability(capability)) ++state_->edits;
  state_->requirements.declare(capability);
}

void Builder::require_extension(std::string_view name) {
  const Instruction* last = module_.section(Section::extensions).last();
  state_->requirements.declare_extension(name);
  if (module_.section(Section::extensions).last() != last) ++state_->edits;
}

Id Builder::import(std::string_view instruction_set) {
  for (const Instruction& known : module_.section(Section::imports)) {
    if (known.string_operand(0) == instruction_set) return known.result();
  }
  if (instruction_set.starts_with("SPV_")) require_extension(instruction_set);
  if (instruction_set.starts_with("NonSemantic.") && module_.version() < version_word(1, 6)) {
    require_extension("SPV_KHR_non_semantic_info");
  }
  return define(Op::OpExtInstImport, Id::none, Operands().add_string(instruction_set));
}

void Builder::set_memory_model(spv::AddressingModel addressing, spv::MemoryModel memory) {
  if (Instruction* known = module_.section(Section::memory_model).first()) {
    replace(*known, Op::OpMemoryModel, {addressing, memory});
  } else {
    declare(Op::OpMemoryModel, words_of(addressing, memory));
  }
}

void Builder::entry_point(spv::ExecutionModel stage, Id function, std::string_view name,
                          std::span<const Id> interface) {
  if (module_.section(Section::memory_model).empty()) {
    set_memory_model(spv::AddressingModel::Logical, spv::MemoryModel::GLSL450);
  }
  declare(Op::OpEntryPoint, Operands{stage, function}.add_string(name).add_all(interface));
  if (state_->mistake) return;
  const Result<> listed = state_->interfaces.complete(*module_.section(Section::entry_points).last());
  if (!listed) state_->mistake = listed.error();
}

void Builder::compute_entry_point(Id function, std::string_view name, std::array<uint32_t, 3> local_size) {
  entry_point(spv::ExecutionModel::GLCompute, function, name);
  execution_mode(function, spv::ExecutionMode::LocalSize, Operands().add_all(local_size));
}

void Builder::execution_mode(Id function, spv::ExecutionMode mode, const Operands& operands) {
  declare(Op::OpExecutionMode, Operands{function, mode}.add_all(operands));
}

Id Builder::add_string(std::string_view text) {
  Id& last = state_->last_string;
  const Operands operands = Operands().add_string(text);
  if (module_.find(last) == nullptr) return last = define(Op::OpString, Id::none, operands);
  if (!admit(Op::OpString, Id::none, true, operands)) return Id::none;
  Instruction& added = module_.create(Op::OpString, Id::none, module_.new_id(), operands);
  return last = module_.section(Section::debug).insert_before(module_.at(last).next(), added).result();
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
Id Builder::int_type(uint32_t bits) { return intern(Op::OpTypeInt, Id::none, words_of(bits, 1)); }
Id Builder::uint_type(uint32_t bits) { return intern(Op::OpTypeInt, Id::none, words_of(bits, 0)); }
Id Builder::float_type(uint32_t bits) { return intern(Op::OpTypeFloat, Id::none, words_of(bits)); }
Id Builder::vector_type(Id component, uint32_t count) {
  return intern(Op::OpTypeVector, Id::none, words_of(component, count));
}
Id Builder::matrix_type(Id column, uint32_t count) {
  return intern(Op::OpTypeMatrix, Id::none, words_of(column, count));
}
Id Builder::struct_type(const std::vector<Id>& members) { return type(Op::OpTypeStruct, Operands().add_all(members)); }
Id Builder::pointer_type(spv::StorageClass storage, Id pointee) {
  return intern(Op::OpTypePointer, Id::none, words_of(storage, pointee));
}

Id Builder::array_type(Id element, Id length, uint32_t stride) {
  return intern(Op::OpTypeArray, Id::none, words_of(element, length), stride);
}

Id Builder::runtime_array_type(Id element, uint32_t stride) {
  return intern(Op::OpTypeRuntimeArray, Id::none, words_of(element), stride);
}

Id Builder::function_type(Id result, const std::vector<Id>& parameters) {
  return type(Op::OpTypeFunction, Operands{result}.add_all(parameters));
}

Id Builder::type(Op opcode, const Operands& operands) {
  return can_intern(opcode) ? intern(opcode, Id::none, operands) : define(opcode, Id::none, operands);
}

Id Builder::constant_with_bits(Id type, uint64_t bits) {
  const Instruction* definition = definition_of(type);
  if (definition == nullptr) return Id::none;
  if (definition->opcode() == Op::OpTypeVector) {
    const Id component = constant_with_bits(definition->id_operand(0), bits);
    return composite_constant(type, std::vector<Id>(definition->operand(1), component));
  }
  if (definition->opcode() == Op::OpTypeBool)
    return intern(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, type, {});
  if (!is_number_type(*definition))
    return mistake(fmt::format("{} is not a scalar or vector type", module_.describe(type)));
  const uint32_t width = width_of(*definition);
  bits = is_signed_type(*definition) ? static_cast<uint64_t>(sign_extend(bits, width)) : truncate(bits, width);
  return intern(Op::OpConstant, type, Words(words_of(bits, bits >> 32)).first(width > 32 ? 2 : 1));
}

Id Builder::composite_constant(Id type, const std::vector<Id>& parts) {
  if (!std::ranges::all_of(parts, [&](Id part) { return definition_of(part) != nullptr; })) return Id::none;
  const Operands operands = Operands().add_all(parts);
  const bool is_plain = std::ranges::all_of(parts, [&](Id part) { return can_intern(module_.at(part).opcode()); });
  return is_plain ? intern(Op::OpConstantComposite, type, operands)
                  : define(Op::OpSpecConstantComposite, type, operands);
}

Id Builder::null_constant(Id type) { return intern(Op::OpConstantNull, type, {}); }
Id Builder::undefined(Id type) { return intern(Op::OpUndef, type, {}); }

Id Builder::spec_constant(Id scalar_type, uint32_t spec_id, uint64_t default_bits) {
  if (definition_of(scalar_type) == nullptr) return Id::none;
  const Instruction& definition = module_.at(scalar_type);
  if (!is_number_type(definition) && definition.opcode() != Op::OpTypeBool) {
    return mistake(fmt::format("{} is not a scalar type", module_.describe(scalar_type)));
  }
  const Id id = is_number_type(definition)
                    ? define(Op::OpSpecConstant, scalar_type, literal_of(definition, default_bits))
                    : define(default_bits != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse, scalar_type, {});
  decorate(id, spv::Decoration::SpecId, {spec_id});
  return id;
}

Id Builder::global_variable(spv::StorageClass storage, Id type, Id initializer) {
  if (storage == spv::StorageClass::Function) return mistake("a variable of a function is made by local_variable()");
  return define(Op::OpVariable, pointer_type(storage, type), variable_operands(storage, initializer));
}

Id Builder::local_variable(Function& function, Id type, Id initializer) {
  if (function.blocks().empty()) return mistake("a function with no blocks can have no variables");
  constexpr auto storage = spv::StorageClass::Function;
  const Id pointer = pointer_type(storage, type);
  const Operands operands = variable_operands(storage, initializer);
  if (!admit(Op::OpVariable, pointer, true, operands)) return Id::none;
  Instruction& variable = module_.create(Op::OpVariable, pointer, module_.new_id(), operands);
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
  const bool is_taken = module_.find(label) != nullptr;
  if (is_taken) mistake(fmt::format("the label {} is defined already", module_.describe(label)));
  if (label == Id::none || is_taken) label = module_.new_id();
  Block& block = function.blocks().emplace_back(module_.create(Op::OpLabel, Id::none, label, {}));
  state_->places[&block] = {label, &function, std::prev(function.blocks().end())};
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

Id Builder::current_block() const { return block_ != nullptr ? block_->id() : Id::none; }

bool Builder::is_open() const {
  if (block_ == nullptr) return false;
  return position_ != nullptr || block_->instructions().empty() || !is_terminator(block_->terminator().opcode());
}

Id Builder::make(Op opcode, Id type, const Operands& operands) {
  const GrammarEntry* entry = grammar.opcodes.find(static_cast<uint32_t>(opcode));
  const bool has_result = entry != nullptr && entry->has_result;
  if (!admit(opcode, type, has_result, operands)) return Id::none;
  if (opcode == Op::OpFunction || opcode == Op::OpFunctionParameter || opcode == Op::OpFunctionEnd ||
      opcode == Op::OpLabel) {
    return mistake(fmt::format("{} is made by begin_function() or begin_block()", entry->name));
  }
  const bool is_variable = opcode == Op::OpVariable;
  const bool is_local = is_variable && spv::StorageClass{operands.words()[0]} == spv::StorageClass::Function;
  const bool is_interned = (is_type_or_constant(entry->name) || opcode == Op::OpUndef) && can_intern(opcode);
  if (is_interned && has_result) return intern(opcode, type, operands);
  const bool is_global = section_of(opcode) != Section::globals || is_type_or_constant(entry->name) ||
                         (is_variable && !is_local) || (block_ == nullptr && is_extended_instruction(opcode));
  if (!is_global) return place(opcode, type, has_result, operands);
  if (has_result) return define(opcode, type, operands);
  declare(opcode, operands);
  return Id::none;
}

Id Builder::emit(Op opcode, Id type, const Operands& operands) { return place(opcode, type, true, operands); }
void Builder::emit(Op opcode, const Operands& operands) { place(opcode, Id::none, false, operands); }

Id Builder::load(Id pointer) {
  const Instruction* type = pointer_type_of(pointer);
  return type != nullptr ? place(Op::OpLoad, type->id_operand(1), true, words_of(pointer)) : Id::none;
}

void Builder::store(Id pointer, Id value) {
  const Instruction* type = pointer_type_of(pointer);
  if (type == nullptr) return;
  if (const Instruction* known = module_.find(value); known != nullptr && known->type() != type->id_operand(1)) {
    mistake(fmt::format("{} is not of the type that {} points to", module_.describe(value), module_.describe(pointer)));
    return;
  }
  place(Op::OpStore, Id::none, false, words_of(pointer, value));
}

Id Builder::access_chain(Id base, const std::vector<Id>& indices) {
  const Instruction* pointer = pointer_type_of(base);
  if (pointer == nullptr) return Id::none;
  Id part = pointer->id_operand(1);
  for (const Id index : indices) {
    part = part_type(module_, part, module_.scalar_constant_bits(index));
    if (part != Id::none) continue;
    return mistake(fmt::format("the index {} selects no part of {}", module_.describe(index), module_.describe(base)));
  }
  const Id result_type = pointer_type(static_cast<spv::StorageClass>(pointer->operand(0)), part);
  return emit(Op::OpAccessChain, result_type, Operands{base}.add_all(indices));
}

Id Builder::call(Id function, const std::vector<Id>& arguments) {
  const Instruction* callee = definition_of(function);
  if (callee == nullptr) return Id::none;
  if (callee->opcode() != Op::OpFunction)
    return mistake(fmt::format("{} is not a function", module_.describe(function)));
  const auto type_of_value = [&](Id value) { return type_of(value); };
  if (!std::ranges::equal(arguments, module_.function(function).parameters(), {}, type_of_value, type_of_value)) {
    return mistake(fmt::format("the arguments do not match the parameters of {}", module_.describe(function)));
  }
  return emit(Op::OpFunctionCall, callee->type(), Operands{function}.add_all(arguments));
}

Id Builder::extended(std::string_view instruction_set, Word instruction, Id type, const std::vector<Id>& operands) {
  if (instruction_set == "GLSL.std.450" &&
      extended_instruction_name(instruction_set, instruction.value).starts_with("InterpolateAt")) {
    require(spv::Capability::InterpolationFunction);
  }
  return emit(Op::OpExtInst, type, Operands{import(instruction_set), instruction}.add_all(operands));
}

void Builder::replace(Instruction& instruction, Op opcode, const Operands& operands) {
  if (admit(opcode, instruction.type(), instruction.result() != Id::none, operands)) {
    module_.replace(instruction, opcode, operands);
  }
}

Id Builder::type_of(Id value) {
  const Instruction* definition = definition_of(value);
  if (definition == nullptr) return Id::none;
  if (definition->type() != Id::none) return definition->type();
  return mistake(fmt::format("{} is an {}, not a value", module_.describe(value), opcode_name(definition->opcode())));
}

Id Builder::mistake(std::string message) {
  if (!state_->mistake) state_->mistake = error(module_.origin(), "{}", message);
  return Id::none;
}

const Instruction* Builder::definition_of(Id id) {
  const Instruction* definition = module_.find(id);
  if (definition == nullptr) mistake(fmt::format("%{} is not defined", number_of(id)));
  return definition;
}

const Instruction* Builder::pointer_type_of(Id pointer) {
  const Instruction* definition = module_.find(type_of(pointer));
  if (definition != nullptr && definition->opcode() == Op::OpTypePointer) return definition;
  mistake(fmt::format("{} is not a pointer", module_.describe(pointer)));
  return nullptr;
}

// Checks an instruction that is about to be made, and declares what it needs.
bool Builder::admit(Op opcode, Id type, bool has_result, Words operands) {
  const GrammarEntry* entry = grammar.opcodes.find(static_cast<uint32_t>(opcode));
  const auto refuse = [&](std::string_view why) {
    mistake(fmt::format("{} {}", entry != nullptr ? entry->name : std::to_string(static_cast<uint32_t>(opcode)), why));
    return false;
  };
  if (entry == nullptr) return refuse("is not an opcode");
  if (entry->has_type != (type != Id::none))
    return refuse(entry->has_type ? "needs a result type" : "has no result type");
  if (entry->has_result != has_result) return refuse(has_result ? "has no result" : "has a result");
  if (const Instruction* given = module_.find(type); given != nullptr && given->type() != Id::none) {
    return refuse("has a value where its result type should be");
  }
  if (operands.size() + 1 + entry->has_type + has_result > max_instruction_words)
    return refuse("has over 65,535 words");
  if ((opcode == Op::OpTypeInt || opcode == Op::OpTypeFloat) && !operands.empty() &&
      (operands[0] == 0 || operands[0] > 64)) {
    return refuse("must have 1 to 64 bits");
  }
  const InstructionWords instruction{entry, type, operands};
  if (const std::optional<OperandFault> fault = state_->decoder.decode(instruction)) {
    mistake(fault->message);
    return false;
  }
  for (const Operand& operand : state_->decoder.operands()) {
    if (operand.kind->form == OperandForm::id && operands[operand.first] == 0)
      return refuse("has Id::none as an operand");
  }
  state_->requirements.meet(instruction, state_->decoder.operands());
  ++state_->edits;
  return true;
}

Id Builder::intern(Op opcode, Id type, Words operands, uint32_t stride) {
  std::vector<Id>& candidates = state_->interned[identity_hash(opcode, type, operands, stride)];
  for (const Id candidate : candidates) {
    // It may have been erased or changed since it was last seen.
    const Instruction* known = module_.find(candidate);
    if (known != nullptr && known->opcode() == opcode && known->type() == type &&
        std::ranges::equal(known->operands(), operands) && declared_stride(module_, *known) == stride) {
      return candidate;
    }
  }
  const Id id = define(opcode, type, operands);
  if (id == Id::none) return id;
  candidates.push_back(id);
  if (stride != 0) decorate(id, spv::Decoration::ArrayStride, {stride});
  return id;
}

Id Builder::define(Op opcode, Id type, Words operands) {
  if (!admit(opcode, type, true, operands)) return Id::none;
  const Instruction& added = module_.add_to_section(module_.create(opcode, type, module_.new_id(), operands));
  state_->requirements.note_global(added);
  return added.result();
}

void Builder::declare(Op opcode, Words operands) {
  if (admit(opcode, Id::none, false, operands))
    module_.add_to_section(module_.create(opcode, Id::none, Id::none, operands));
}

Id Builder::place(Op opcode, Id type, bool has_result, Words operands) {
  if (block_ == nullptr) return mistake(fmt::format("{} has no block to go in", opcode_name(opcode)));
  if (!is_open()) {
    return mistake(fmt::format("{} comes after the {} that ends its block", opcode_name(opcode),
                               opcode_name(block_->terminator().opcode())));
  }
  if (!admit(opcode, type, has_result, operands)) return Id::none;
  Instruction& added = module_.create(opcode, type, has_result ? module_.new_id() : Id::none, operands);
  return block_->instructions().insert_before(position_, added).result();
}

bool Builder::holds_floats(Id type) const {
  const Instruction* component = component_type(module_, type);
  return component != nullptr && component->opcode() == Op::OpTypeFloat;
}

Id Builder::float_constant(Id type, double value) {
  if (!holds_floats(type)) return mistake(fmt::format("the constant {} needs a floating-point type", value));
  return constant_with_bits(type, float_bits(value, width_of(*component_type(module_, type))));
}

}  // namespace lanewise::spirv
