// A module's storage, its definitions, and the changes that can be made to it.
#include <algorithm>

#include <lanewise/spirv/module.h>

#include "base/error.h"
#include "spirv/bits.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

// The debug section has three parts: strings and sources, then names, then the record of processing.
int rank_in_section(Op opcode) {
  if (opcode == Op::OpName || opcode == Op::OpMemberName) return 1;
  return opcode == Op::OpModuleProcessed ? 2 : 0;
}

Instruction& copy_into(Module& module, const Instruction& from) {
  return module.create(from.opcode(), from.type(), from.result(), from.operands(), from.assembly_line());
}

void copy_into(Module& module, InstructionList& to, const InstructionList& from) {
  for (const Instruction& instruction : from) to.push_back(copy_into(module, instruction));
}

void copy_into(Module& module, const Function& from) {
  Function& function = module.add_function(copy_into(module, from.definition()));
  copy_into(module, function.header(), from.header());
  for (const Block& original : from.blocks()) {
    Block& block = function.blocks().emplace_back(copy_into(module, original.label()));
    copy_into(module, block.instructions(), original.instructions());
    copy_into(module, block.trailer(), original.trailer());
  }
  copy_into(module, function.trailer(), from.trailer());
}

}  // namespace

const Instruction* Block::merge() const {
  const Instruction* before = terminator().previous();
  if (before == nullptr) return nullptr;
  return before->opcode() == Op::OpSelectionMerge || before->opcode() == Op::OpLoopMerge ? before : nullptr;
}

const Instruction& Block::terminator() const {
  LW_ASSERT(!instructions_.empty());
  return *instructions_.last();
}

std::vector<Id> Function::parameters() const {
  std::vector<Id> ids;
  for (const Instruction& instruction : header_) {
    if (instruction.opcode() == Op::OpFunctionParameter) ids.push_back(instruction.result());
  }
  return ids;
}

Section section_of(Op opcode) {
  switch (opcode) {
    case Op::OpCapability: return Section::capabilities;
    case Op::OpExtension: return Section::extensions;
    case Op::OpExtInstImport: return Section::imports;
    case Op::OpMemoryModel:
    case Op::OpSamplerImageAddressingModeNV: return Section::memory_model;
    case Op::OpEntryPoint: return Section::entry_points;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId: return Section::execution_modes;
    case Op::OpString:
    case Op::OpSource:
    case Op::OpSourceContinued:
    case Op::OpSourceExtension:
    case Op::OpName:
    case Op::OpMemberName:
    case Op::OpModuleProcessed: return Section::debug;
    case Op::OpDecorate:
    case Op::OpDecorateId:
    case Op::OpDecorateString:
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateString:
    case Op::OpDecorationGroup:
    case Op::OpGroupDecorate:
    case Op::OpGroupMemberDecorate: return Section::annotations;
    default: return Section::globals;
  }
}

Module::Module(Header header, Location origin)
    : header_(header), origin_(std::move(origin)), arena_(std::make_unique<std::pmr::monotonic_buffer_resource>()) {}

Module Module::clone() const {
  Module copy(header_, origin_);
  for (size_t index = 0; index < section_count; ++index) copy_into(copy, copy.sections_[index], sections_[index]);
  for (const Function& each : functions_) copy_into(copy, each);
  copy.sources_ = sources_;
  return copy;
}

const Instruction* Module::find(Id id) const {
  const auto index = static_cast<size_t>(id);
  return index < definitions_.size() ? definitions_[index] : nullptr;
}

const Instruction& Module::at(Id id) const {
  const Instruction* definition = find(id);
  LW_ASSERT(definition != nullptr);
  return *definition;
}

Instruction& Module::at(Id id) { return const_cast<Instruction&>(std::as_const(*this).at(id)); }

const Function& Module::function(Id id) const {
  const auto found = functions_by_id_.find(id);
  LW_ASSERT(found != functions_by_id_.end());
  return *found->second;
}

Function& Module::function(Id id) { return const_cast<Function&>(std::as_const(*this).function(id)); }

bool Module::has_capability(spv::Capability capability) const {
  return std::ranges::any_of(section(Section::capabilities), [&](const Instruction& declared) {
    return declared.operand(0) == static_cast<uint32_t>(capability);
  });
}

std::optional<uint64_t> Module::scalar_constant_bits(Id id) const {
  const Instruction* constant = find(id);
  const Instruction* type = constant != nullptr ? find(constant->type()) : nullptr;
  if (type == nullptr || (!is_number_type(*type) && type->opcode() != Op::OpTypeBool)) return std::nullopt;
  switch (constant->opcode()) {
    case Op::OpConstant: return truncate(literal_bits(constant->operands()), width_of(*type));
    case Op::OpConstantTrue: return 1;
    case Op::OpConstantFalse:
    case Op::OpConstantNull: return 0;
    default: return std::nullopt;
  }
}

Location Module::location_of_line(const Instruction& line) const {
  Location location{nullptr, line.operand(1), line.operand(2)};
  if (const auto known = sources_.find(line.id_operand(0)); known != sources_.end()) {
    location.source = known->second;
    return location;
  }
  const Instruction* file = find(line.id_operand(0));
  if (file == nullptr || file->opcode() != Op::OpString) return origin_;
  std::string file_name = file->string_operand(0);
  const bool is_origin = origin_.source && origin_.source->name == file_name;
  location.source = is_origin ? origin_.source : in_file(std::move(file_name)).source;
  return location;
}

Location Module::location_of(const Instruction& instruction) const {
  for (const Instruction* at = &instruction; at != nullptr && at->opcode() != Op::OpNoLine; at = at->previous()) {
    if (at->opcode() == Op::OpLine) return location_of_line(*at);
  }
  return instruction.assembly_line() > 0 ? Location{origin_.source, instruction.assembly_line()} : origin_;
}

void Module::set_source(Id file, std::shared_ptr<const Source> source) { sources_[file] = std::move(source); }

Instruction& Module::create(Op opcode, Id type, Id result, std::span<const uint32_t> operands, uint32_t assembly_line) {
  auto* instruction = new (arena_->allocate(sizeof(Instruction), alignof(Instruction))) Instruction();
  instruction->type_ = type;
  instruction->result_ = result;
  instruction->assembly_line_ = assembly_line;
  store(*instruction, opcode, operands);
  index_annotation(*instruction);
  if (result == Id::none) return *instruction;

  LW_ASSERT(find(result) == nullptr);
  const auto index = static_cast<uint32_t>(result);
  if (index >= definitions_.size()) definitions_.resize(size_t{index} + 1);
  definitions_[index] = instruction;
  header_.id_bound = std::max(header_.id_bound, index + 1);
  return *instruction;
}

Instruction& Module::add_to_section(Instruction& instruction) {
  InstructionList& list = section(section_of(instruction.opcode()));
  const int rank = rank_in_section(instruction.opcode());
  Instruction* position = nullptr;
  for (Instruction* at = list.last(); at != nullptr && rank_in_section(at->opcode()) > rank; at = at->previous()) {
    position = at;
  }
  return list.insert_before(position, instruction);
}

Function& Module::add_function(Instruction& definition) {
  Function& added = functions_.emplace_back(definition, create(Op::OpFunctionEnd, Id::none, Id::none, {}));
  functions_by_id_[added.id()] = &added;
  return added;
}

void Module::replace(Instruction& instruction, Op opcode, std::span<const uint32_t> operands) {
  unindex_annotation(instruction);
  store(instruction, opcode, operands);
  index_annotation(instruction);
}

void Module::set_operand(Instruction& instruction, size_t index, Word word) {
  LW_ASSERT(index < instruction.operand_count());
  unindex_annotation(instruction);
  instruction.operands_[index] = word.value;
  index_annotation(instruction);
}

void Module::erase(InstructionList& list, Instruction& instruction) {
  list.remove(instruction);
  unindex_annotation(instruction);
  forget(instruction);
}

std::list<Block>::iterator Module::erase(Function& function, std::list<Block>::iterator block) {
  erase_all(block->instructions());
  erase_all(block->trailer());
  forget(block->label());
  return function.blocks().erase(block);
}

std::list<Function>::iterator Module::erase(std::list<Function>::iterator function) {
  while (!function->blocks().empty()) erase(*function, function->blocks().begin());
  erase_all(function->header());
  erase_all(function->trailer());
  functions_by_id_.erase(function->id());
  forget(function->definition());
  return functions_.erase(function);
}

void Module::erase_all(InstructionList& list) {
  while (!list.empty()) erase(list, *list.last());
}

void Module::forget(const Instruction& definition) {
  if (definition.result() == Id::none) return;
  erase_annotations(definition);
  definitions_[static_cast<size_t>(definition.result())] = nullptr;
}

void Module::set_type(Instruction& instruction, Id type) {
  LW_ASSERT(instruction.type() != Id::none && type != Id::none);
  instruction.type_ = type;
}

Id Module::add_string(std::string_view text) {
  return add_to_section(create(Op::OpString, Id::none, new_id(), Operands().add_string(text))).result();
}

std::optional<std::string> Module::find_string(std::string_view prefix) const {
  for (const Instruction& each : section(Section::debug)) {
    if (each.opcode() == Op::OpString && each.string_operand(0).starts_with(prefix)) return each.string_operand(0);
  }
  return std::nullopt;
}

std::shared_ptr<const Source> Module::source(Id file) const {
  const auto found = sources_.find(file);
  return found != sources_.end() ? found->second : nullptr;
}

// Always in fresh words, as `operands` may be the instruction's own.
void Module::store(Instruction& instruction, Op opcode, std::span<const uint32_t> operands) {
  LW_ASSERT(operands.size() <= max_instruction_words - (instruction.word_count() - instruction.operand_count()));
  instruction.opcode_ = static_cast<uint16_t>(opcode);
  instruction.operand_count_ = static_cast<uint16_t>(operands.size());
  if (operands.empty()) return;
  instruction.operands_ = static_cast<uint32_t*>(arena_->allocate(operands.size_bytes(), alignof(uint32_t)));
  std::ranges::copy(operands, instruction.operands_);
}

}  // namespace lanewise::spirv
