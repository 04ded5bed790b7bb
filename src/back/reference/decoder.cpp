#include "back/reference/decoder.h"

#include <algorithm>

#include "back/reference/built_ins.h"
#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/grammar.h"

namespace lanewise::reference {

Decoder::Decoder(Program& decoded, spirv::Constants constants)
    : program(decoded), module(decoded.module), constants_(std::move(constants)) {
  for (const spirv::Instruction& mode : module.section(spirv::Section::execution_modes)) {
    if (mode.id_operand(0) != program.entry.function) continue;
    const spv::ExecutionMode kind{mode.operand(1)};
    if (kind == spv::ExecutionMode::DenormFlushToZero) flushed_widths_ |= mode.operand(2);
    if (kind == spv::ExecutionMode::RoundingModeRTZ) truncated_widths_ |= mode.operand(2);
  }
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (global.opcode() != spv::Op::OpVariable) continue;
    program.has_shared_blocks |= spv::StorageClass{global.operand(0)} == spv::StorageClass::Workgroup &&
                                 module.decoration(module.at(global.type()).id_operand(1), spv::Decoration::Block);
  }
  // So that an operand which is not there still has a row.
  program.row_count = 1;
}

void Decoder::begin(const spirv::Instruction& current, const spirv::Instruction* line) {
  instruction_ = &current;
  line_ = line;
  has_emitted_ = false;
}

size_t Decoder::argument_count() const {
  return instruction_->operand_count() - (opcode() == spv::Op::OpExtInst ? 2 : 0);
}

spirv::Id Decoder::argument_id(size_t index) const {
  if (index >= argument_count()) return spirv::Id::none;
  return instruction_->id_operand(instruction_->operand_count() - argument_count() + index);
}

void Decoder::alias(Row row) {
  Value renamed = shape_of(instruction_->type());
  renamed.row = row;
  program.values[instruction_->result()] = renamed;
}

Value Decoder::value(spirv::Id id) {
  if (const auto known = program.values.find(id); known != program.values.end()) return known->second;
  const spirv::Instruction* definition = module.find(id);
  if (definition == nullptr || definition->type() == spirv::Id::none) {
    require(false);
    return {};
  }
  const Value rows = program.values[id] = temporary(definition->type());
  if (error_) return rows;
  if (const spirv::Constant* known = constants_.find(id)) define_constant(*known, rows.row);
  if (definition->opcode() == spv::Op::OpVariable) declare_variable(*definition, rows.row);
  return rows;
}

Value Decoder::temporary(spirv::Id type) { return allocate(shape_of(type)); }

Value Decoder::constant(Cell bits) {
  const auto [known, is_new] = unnamed_constants_.try_emplace(bits);
  if (is_new) {
    known->second = allocate({.count = 1});
    program.constants.push_back({known->second.row, bits});
  }
  return known->second;
}

Value Decoder::allocate(Value shape) {
  const uint64_t bytes_per_row = uint64_t{program.subgroup_count()} * program.lanes() * sizeof(Cell);
  if ((uint64_t{program.row_count} + shape.count) * bytes_per_row > limits::buffer_bytes) {
    exceed(
        fmt::format("the values of a workgroup take more than {} bytes on the reference device", limits::buffer_bytes));
    return {};
  }
  shape.row = program.row_count;
  program.row_count += shape.count;
  return shape;
}

void Decoder::define_constant(const spirv::Constant& constant, Row row) {
  if (constant.bits != 0) program.constants.push_back({row, constant.bits});
  if (scalar_count(constant.type) == 0) return;
  for (const spirv::Constant* part : constant.parts) {
    define_constant(*part, row);
    row += scalar_count(part->type);
  }
}

Value Decoder::shape_of(spirv::Id type) {
  using enum spv::Op;
  if (scalar_count(type) > limits::private_bytes) {
    exceed(fmt::format("a value takes more than {} bytes for each invocation", limits::private_bytes));
    return {};
  }
  Value shape = {.count = static_cast<uint32_t>(scalar_count(type))};
  const spirv::Instruction* leaf = &module.at(type);
  while (leaf->opcode() == OpTypeVector || leaf->opcode() == OpTypeMatrix || leaf->opcode() == OpTypeArray) {
    leaf = &module.at(leaf->id_operand(0));
  }
  if (const std::optional<spirv::ScalarType> scalar = spirv::scalar_type(module, leaf->result())) {
    shape.kind = scalar->kind;
    shape.bits = scalar->kind == spirv::ScalarKind::boolean ? 1 : scalar->bits;
    shape.flushes_denormals = shape.is_float() && (flushed_widths_ & shape.bits) != 0;
  }
  return shape;
}

spirv::Id Decoder::part_type(spirv::Id type, uint32_t index) const {
  const spirv::Instruction& definition = module.at(type);
  return definition.id_operand(definition.opcode() == spv::Op::OpTypeStruct ? index : 0);
}

uint64_t Decoder::scalar_count(spirv::Id type) {
  using enum spv::Op;
  if (const auto known = scalar_counts_.find(type); known != scalar_counts_.end()) return known->second;
  const spirv::Instruction& definition = module.at(type);
  uint64_t count = 1;
  switch (definition.opcode()) {
    case OpTypeVoid:
    case OpTypeRuntimeArray: count = 0; break;
    case OpTypeVector:
    case OpTypeMatrix: count = scalars_before(type, definition.operand(1)); break;
    case OpTypeStruct: count = scalars_before(type, definition.operand_count()); break;
    case OpTypeArray:
      count = spirv::saturating_multiply(module.scalar_constant_bits(definition.id_operand(1)).value_or(0),
                                         scalar_count(definition.id_operand(0)));
      break;
    default: break;
  }
  return scalar_counts_[type] = count;
}

uint64_t Decoder::scalars_before(spirv::Id type, uint32_t index) {
  if (module.at(type).opcode() != spv::Op::OpTypeStruct) {
    return spirv::saturating_multiply(index, scalar_count(part_type(type, 0)));
  }
  uint64_t count = 0;
  for (uint32_t member = 0; member < index; ++member) {
    count = spirv::saturating_add(count, scalar_count(part_type(type, member)));
  }
  return count;
}

const spirv::Layout& Decoder::layout_of(spirv::Id type, spirv::Packing packing) {
  return layouts_.try_emplace({type, packing}, module, type, packing).first->second;
}

spirv::Packing Decoder::packing_of(spv::StorageClass storage) const {
  using enum spv::StorageClass;
  const bool is_explicit = storage == Uniform || storage == StorageBuffer || storage == PhysicalStorageBuffer ||
                           storage == PushConstant || (storage == Workgroup && program.has_shared_blocks);
  return is_explicit ? spirv::Packing::decorated : spirv::Packing::tight;
}

// A pointer that no access chain made is laid out as its type alone says.
Pointee Decoder::pointee(spirv::Id pointer) {
  value(pointer);
  if (const auto known = pointees_.find(pointer); known != pointees_.end()) return known->second;
  const spirv::Instruction* type = module.find(module.at(pointer).type());
  if (type == nullptr || type->opcode() != spv::Op::OpTypePointer) {
    require(false);
    return {spv::StorageClass::Function, layout_of(module.at(program.entry.function).type(), spirv::Packing::tight)};
  }
  const spv::StorageClass storage{type->operand(0)};
  return {storage, layout_of(type->id_operand(1), packing_of(storage))};
}

void Decoder::declare_variable(const spirv::Instruction& declaration, Row pointer) {
  Variable variable = {declaration.result(), spv::StorageClass{declaration.operand(0)}, pointer};
  Pointee target = pointee(variable.id);
  place_variable(variable, target.layout);
  if (!variable.resource || !program.entry.resources[*variable.resource].is_array) {
    target.pointer = make_pointer(region_of_variable(program.variables.size()), 0);
  }
  program.variables.push_back(variable);
  set_pointee(variable.id, target);
}

void Decoder::place_variable(Variable& variable, const spirv::Layout& layout) {
  using enum spv::StorageClass;
  switch (variable.storage) {
    case Function:
    case Private:
      private_bytes_ = spirv::saturating_add(private_bytes_, layout.size());
      if (private_bytes_ > limits::private_bytes) {
        exceed(
            fmt::format("the shader's variables take more than {} bytes for each invocation", limits::private_bytes));
      }
      variable.contents = temporary(layout.type());
      return;
    case Input: {
      const auto built_in = module.decoration(variable.id, spv::Decoration::BuiltIn);
      if (!built_in) return refuse("an input that is not a built-in");
      variable.built_in = spv::BuiltIn{built_in->front()};
      if (!is_compute_built_in(*variable.built_in)) {
        return refuse(fmt::format("the built-in {}", spirv::enumerant_name("BuiltIn", built_in->front())));
      }
      variable.contents = temporary(layout.type());
      return require(variable.contents.count <= 4);
    }
    case Workgroup: {
      // Blocks all start at the same address.
      const bool is_block = module.decoration(layout.type(), spv::Decoration::Block).has_value();
      variable.shared_offset = is_block ? 0 : program.shared_bytes;
      if (layout.size() > limits::shared_bytes - variable.shared_offset) {
        return exceed(fmt::format("the shader's shared variables take more than {} bytes", limits::shared_bytes));
      }
      variable.bytes = layout.size();
      program.shared_bytes = std::max(program.shared_bytes, variable.shared_offset + variable.bytes);
      return;
    }
    case PushConstant:
      if (layout.size() > limits::push_constant_bytes) {
        return exceed(fmt::format("the push constants take {} bytes, and the limit is {}", layout.size(),
                                  limits::push_constant_bytes));
      }
      variable.bytes = layout.size();
      return;
    default: break;
  }

  const std::vector<spirv::Resource>& resources = program.entry.resources;
  const auto resource = std::ranges::find(resources, variable.id, &spirv::Resource::variable);
  if (resource == resources.end()) {
    return refuse(fmt::format("the {} variable {}",
                              spirv::enumerant_name("StorageClass", static_cast<uint32_t>(variable.storage)),
                              module.describe(variable.id)));
  }
  if (resource->count > limits::array_descriptors) {
    return exceed(fmt::format("{} has {} descriptors, and the limit is {}", describe(*resource), resource->count,
                              limits::array_descriptors));
  }
  variable.resource = resource - resources.begin();
}

Operation& Decoder::emit(Handler handler, const Value& to, std::initializer_list<Value> operands) {
  Operation operation = {
      .run = handler, .result = to, .continues_instruction = has_emitted_, .instruction = instruction_, .line = line_};
  std::ranges::copy(operands, operation.operands.begin());
  if (to.is_float()) {
    if ((truncated_widths_ & to.bits) != 0) operation.rounding = spv::FPRoundingMode::RTZ;
    if (const auto mode = module.decoration(instruction_->result(), spv::Decoration::FPRoundingMode)) {
      operation.rounding = spv::FPRoundingMode{mode->front()};
    }
  }
  has_emitted_ = true;
  spend(1);
  return program.operations.emplace_back(std::move(operation));
}

void Decoder::require_componentwise(const Operation& operation, size_t arity) {
  for (const Value& operand : std::span(operation.operands).first(arity)) {
    require(operand.count == 1 || operand.count == operation.result.count);
  }
}

void Decoder::spend(uint64_t operations) {
  spent_ += operations;
  if (spent_ > limits::inlined_operations) exceed_operations();
}

void Decoder::require(bool has_fitting_operands) {
  if (has_fitting_operands) return;
  fail(Failure::bad_input,
       fmt::format("the instruction {} has an operand or a result of the wrong type", instruction_name()));
}

void Decoder::refuse(const std::string& what) {
  fail(Failure::unsupported, what + " is not supported on the reference device");
}

void Decoder::exceed(const std::string& message) { fail(Failure::unsupported, message); }

void Decoder::exceed_operations() {
  exceed(fmt::format("the shader has more than {} operations once its calls are inlined", limits::inlined_operations));
}

void Decoder::fail(Failure kind, const std::string& message) {
  if (!error_) error_ = NewError(kind, program.location_of({.instruction = instruction_, .line = line_}), message);
}

std::string Decoder::instruction_name() const {
  if (opcode() != spv::Op::OpExtInst) return std::string(spirv::opcode_name(opcode()));
  const std::string set = module.at(instruction_->id_operand(0)).string_operand(0);
  const std::string_view name = spirv::extended_instruction_name(set, instruction_->operand(1));
  return fmt::format("{} of {}", name.empty() ? std::to_string(instruction_->operand(1)) : std::string(name), set);
}

}  // namespace lanewise::reference
