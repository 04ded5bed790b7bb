#include "spirv/loader.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/newer.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

// A search for each instruction would be much of the time to read it.
const GrammarEntry* find_opcode(uint32_t opcode) {
  static const auto core = [] {
    std::array<const GrammarEntry*, 512> table = {};
    for (uint32_t value = 0; value < table.size(); ++value) table[value] = grammar.opcodes.find(value);
    return table;
  }();
  return opcode < core.size() ? core[opcode] : grammar.opcodes.find(opcode);
}

bool is_debug_only(Op opcode) {
  return opcode == Op::OpLine || opcode == Op::OpNoLine || is_extended_instruction(opcode);
}

// The operands of a type that are themselves types.
std::span<const uint32_t> inner_types(const Instruction& type) {
  switch (type.opcode()) {
    case Op::OpTypeStruct: return type.operands();
    case Op::OpTypeVector:
    case Op::OpTypeMatrix:
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray: return type.operands().first(1);
    case Op::OpTypePointer: return type.operands().subspan(1);
    default: return {};
  }
}

// For SPIR-V 1.0, glslang puts a record of its options before the text, and ends that with a #line.
std::string_view without_glslang_preface(std::string_view text) {
  constexpr std::string_view preface_end = "#line 1\n";
  const size_t end = text.starts_with("// OpModuleProcessed") ? text.find(preface_end) : std::string_view::npos;
  return end == std::string_view::npos ? text : text.substr(end + preface_end.size());
}

void attach_embedded_sources(Module& module) {
  for (const Instruction& source : module.section(Section::debug)) {
    if (source.opcode() != Op::OpSource || source.operand_count() < 4) continue;
    const Instruction& file = module.at(source.id_operand(2));
    if (file.opcode() != Op::OpString) continue;

    std::string text = source.string_operand(3);
    for (auto* more = source.next(); more != nullptr && more->opcode() == Op::OpSourceContinued; more = more->next()) {
      text += more->string_operand(0);
    }
    module.set_source(file.result(), make_source(file.string_operand(0), without_glslang_preface(text)));
  }
}

}  // namespace

Loader::Loader(Header header, Location origin, uint32_t id_limit, Positions positions)
    : module_(header, std::move(origin)), id_limit_(id_limit), positions_(positions) {}

Result<> Loader::add(uint32_t opcode, std::span<const uint32_t> words, uint32_t position) {
  position_ = position;
  const GrammarEntry* entry = find_opcode(opcode);
  if (entry == nullptr) return fault(fmt::format("opcode {} is unknown", opcode), failure_for_unknown(opcode));

  const size_t leading = size_t{entry->has_type} + size_t{entry->has_result};
  if (words.size() < leading) return fault(fmt::format("{} lacks its result id", entry->name));
  const Id type = entry->has_type ? Id{words[0]} : Id::none;
  const Id result = entry->has_result ? Id{words[leading - 1]} : Id::none;
  if (entry->has_type) LW_TRY(note_use(type));
  if (entry->has_result) LW_TRY(check_range(result));
  if (module_.find(result) != nullptr) return fault(fmt::format("%{} is defined twice", number_of(result)));
  LW_TRY(check_operands({entry, type, words.subspan(leading)}));

  if (Op{opcode} == Op::OpFunctionEnd) return end_function();
  const uint32_t line = positions_ == Positions::lines ? position : 0;
  Instruction& instruction = module_.create(Op{opcode}, type, result, words.subspan(leading), line);
  LW_TRY(check_type(instruction));
  return place(instruction);
}

Result<Module> Loader::finish(uint32_t position) && {
  position_ = position;
  if (open_function_ != nullptr) return fault("the module ends inside a function");
  for (const ForwardUse& use : forward_uses_) {
    position_ = use.position;
    if (module_.find(use.id) == nullptr) return fault(fmt::format("%{} is used but never defined", number_of(use.id)));
  }
  attach_embedded_sources(module_);
  return std::move(module_);
}

Error Loader::fault(std::string_view message, Failure kind) const {
  if (positions_ == Positions::lines) return failure(kind, {module_.origin().source, position_}, "{}", message);
  return failure(kind, module_.origin(), "at word {}: {}", position_, message);
}

// Tells a module that is newer than our grammar from one that is damaged.
Failure Loader::failure_for_unknown(uint32_t value) const {
  const bool may_be_extended = section_ == Section::capabilities || !module_.section(Section::extensions).empty();
  return may_be_extended && value >= first_extension_value ? Failure::unsupported : Failure::bad_input;
}

Result<> Loader::check_range(Id id) const {
  if (id == Id::none) return fault("0 is not an id");
  if (number_of(id) < id_limit_) return {};
  return fault(fmt::format("%{} is not below the id bound of {}", number_of(id), id_limit_));
}

Result<> Loader::note_use(Id id) {
  if (module_.find(id) != nullptr) return {};
  forward_uses_.push_back({id, position_});
  return check_range(id);
}

Result<> Loader::check_operands(const InstructionWords& instruction) {
  if (const std::optional<OperandFault> found = decoder_.decode(instruction)) {
    return fault(found->message, failure_for_unknown(found->unknown_value));
  }
  for (const Operand& operand : decoder_.operands()) {
    if (operand.kind->form == OperandForm::id) LW_TRY(note_use(Id{instruction.operands[operand.first]}));
  }
  return {};
}

// Whatever walks a type, the validator included, may then recurse freely.
Result<> Loader::check_type(const Instruction& type) {
  const bool is_pointer = type.opcode() == Op::OpTypePointer;
  if (type.opcode() == Op::OpTypeForwardPointer) type_sizes_.try_emplace(type.id_operand(0));
  if (inner_types(type).empty()) return {};
  if (!is_pointer && type_sizes_.contains(type.result())) {
    return fault(fmt::format("%{} was declared as a pointer", number_of(type.result())));
  }

  TypeSize size;
  for (const uint32_t inner : inner_types(type)) {
    const auto known = type_sizes_.find(Id{inner});
    if (known == type_sizes_.end() && (module_.find(Id{inner}) == nullptr || Id{inner} == type.result())) {
      return fault(fmt::format("{} uses a type that is not defined before it", opcode_name(type.opcode())));
    }
    const TypeSize inner_size = known != type_sizes_.end() ? known->second : TypeSize();
    size.depth = std::max(size.depth, inner_size.depth + 1);
    if (!is_pointer) size.parts += inner_size.parts;
  }
  if (size.depth > limits::type_depth) {
    return fault(fmt::format("types nest deeper than the limit of {}", limits::type_depth));
  }
  if (size.parts > limits::type_parts) {
    return fault(fmt::format("a type has more parts than the limit of {}", limits::type_parts));
  }
  type_sizes_[type.result()] = size;
  return {};
}

Result<> Loader::place(Instruction& instruction) {
  if (open_function_ == nullptr) return place_outside_functions(instruction);
  const Op opcode = instruction.opcode();
  if (opcode == Op::OpFunction || section_of(opcode) != Section::globals) {
    return fault(fmt::format("{} cannot be inside a function", opcode_name(opcode)));
  }
  if (open_block_ == nullptr) return place_between_blocks(instruction);
  if (opcode == Op::OpLabel) return fault("the block before this OpLabel has no terminator");

  open_block_->instructions().push_back(instruction);
  if (is_terminator(opcode)) open_block_ = nullptr;
  return {};
}

Result<> Loader::place_outside_functions(Instruction& instruction) {
  const Op opcode = instruction.opcode();
  if (opcode == Op::OpFunction) {
    section_ = Section::globals;
    open_function_ = &module_.add_function(instruction);
  } else if (opcode == Op::OpLabel || opcode == Op::OpFunctionParameter || is_terminator(opcode)) {
    return fault(fmt::format("{} must be inside a function", opcode_name(opcode)));
  } else if (!module_.functions().empty()) {
    if (!is_debug_only(opcode)) return fault(fmt::format("{} cannot follow a function", opcode_name(opcode)));
    module_.functions().back().trailer().push_back(instruction);
  } else if (section_of(opcode) < section_) {
    const Op earlier = module_.section(section_).first()->opcode();
    return fault(fmt::format("{} must come before {}", opcode_name(opcode), opcode_name(earlier)));
  } else {
    section_ = section_of(opcode);
    module_.section(section_).push_back(instruction);
  }
  return {};
}

Result<> Loader::place_between_blocks(Instruction& instruction) {
  const Op opcode = instruction.opcode();
  std::list<Block>& blocks = open_function_->blocks();
  if (opcode == Op::OpLabel) {
    open_block_ = &blocks.emplace_back(instruction);
  } else if (blocks.empty() && (opcode == Op::OpFunctionParameter || is_debug_only(opcode))) {
    open_function_->header().push_back(instruction);
  } else if (is_debug_only(opcode)) {
    blocks.back().trailer().push_back(instruction);
  } else {
    return fault(fmt::format("{} must be inside a block, which starts with OpLabel", opcode_name(opcode)));
  }
  return {};
}

Result<> Loader::end_function() {
  if (open_function_ == nullptr) return fault("OpFunctionEnd has no function to end");
  if (open_block_ != nullptr) return fault("the function's last block has no terminator");
  open_function_ = nullptr;
  return {};
}

}  // namespace lanewise::spirv
