// Each specialisation constant keeps its id. Replicated composites, whose lengths are then known, are spelled out.
#include "passes/specialize.h"

#include <lanewise/spirv/constants.h>
#include <lanewise/spirv/layout.h>

#include "base/error.h"
#include "passes/editing.h"
#include "spirv/newer.h"
#include "spirv/replicated.h"

namespace lanewise::passes {
namespace {

using spirv::Constant;
using spirv::Id;
using spirv::Instruction;
using spirv::Module;
using spirv::Section;
using spv::Op;

bool is_spec_constant(Op opcode) {
  return opcode == Op::OpSpecConstantTrue || opcode == Op::OpSpecConstantFalse || opcode == Op::OpSpecConstant ||
         opcode == Op::OpSpecConstantComposite || opcode == Op::OpSpecConstantOp;
}

// Rewrites instructions as plain constants, declaring before them any parts that have no id yet.
class Freezer {
 public:
  explicit Freezer(Module& module) : module_(module) {}

  void freeze(Instruction& instruction, const Constant& value) {
    const Instruction& type = module_.at(value.type);
    if (type.opcode() == Op::OpTypeBool) {
      module_.replace(instruction, value.bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, {});
    } else if (type.opcode() == Op::OpTypeInt || type.opcode() == Op::OpTypeFloat) {
      module_.replace(instruction, Op::OpConstant, spirv::literal_of(type, value.bits));
    } else if (value.parts.empty()) {
      module_.replace(instruction, Op::OpConstantNull, {});
    } else {
      spirv::Operands parts;
      for (const Constant* part : value.parts) parts.add(id_before(instruction, *part));
      module_.replace(instruction, Op::OpConstantComposite, parts);
    }
  }

  // From here on, `id` stands for the value.
  void declare(const Constant& value, Id id) { declared_.emplace(&value, id); }

 private:
  Id id_before(Instruction& user, const Constant& value) {
    if (const auto known = declared_.find(&value); known != declared_.end()) return known->second;
    Instruction& added = module_.create(Op::OpConstantNull, value.type, module_.new_id(), {});
    freeze(module_.section(Section::globals).insert_before(&user, added), value);
    declare(value, added.result());
    return added.result();
  }

  Module& module_;
  std::unordered_map<const Constant*, Id> declared_;
};

void freeze_constants(Module& module, const spirv::Constants& constants) {
  Freezer freezer(module);
  for (Instruction& global : module.section(Section::globals)) {
    const Constant* value = constants.find(global.result());
    if (value == nullptr) continue;
    if (is_spec_constant(global.opcode()) || spirv::spelled_out_opcode(global.opcode())) freezer.freeze(global, *value);
    if (global.opcode() != Op::OpUndef) freezer.declare(*value, global.result());
  }
}

void remove_spec_ids(Module& module) {
  erase_where(module, Section::annotations, [](const Instruction& each) {
    return each.opcode() == Op::OpDecorate && spv::Decoration{each.operand(1)} == spv::Decoration::SpecId;
  });
}

uint64_t length_of(const Module& module, const Instruction& array) {
  return module.scalar_constant_bits(array.id_operand(1)).value_or(0);
}

Result<> spell_out_constructions(Module& module, spirv::Block& block) {
  for (Instruction& instruction : block.instructions()) {
    if (instruction.opcode() != spirv::newer::OpCompositeConstructReplicateEXT) continue;
    const Instruction& type = module.at(instruction.type());
    const uint64_t length = type.opcode() == Op::OpTypeArray ? length_of(module, type) : 0;
    const uint64_t count = LW_TRY(spirv::replicated_count(module, instruction, length));
    module.replace(instruction, Op::OpCompositeConstruct, std::vector<uint32_t>(count, instruction.operand(0)));
  }
  return {};
}

Result<> check_length(const Module& module, const Instruction& array) {
  const Id length = array.id_operand(1);
  const std::optional<spirv::ScalarType> type = spirv::scalar_type(module, module.at(length).type());
  const uint64_t bits = length_of(module, array);
  const bool is_negative = type && type->kind == spirv::ScalarKind::signed_integer && bits >> (type->bits - 1) != 0;
  if (bits != 0 && !is_negative) return {};
  return error(module.location_of(array), "the array length {} is {} once specialised, and must be at least 1",
               module.describe(length), is_negative ? "negative" : "0");
}

void lengthen_empty_arrays(Module& module) {
  spirv::InstructionList& globals = module.section(Section::globals);
  for (Instruction& array : globals) {
    if (array.opcode() != Op::OpTypeArray || length_of(module, array) != 0) continue;
    const Id type = module.at(array.id_operand(1)).type();
    std::vector<uint32_t> one(module.at(type).operand(0) > 32 ? 2 : 1);
    one[0] = 1;
    Instruction& length = module.create(Op::OpConstant, type, module.new_id(), one);
    globals.insert_before(&array, length);
    module.set_operand(array, 1, length.result());
  }
}

Result<> check_constituents(const Module& module, const Instruction& composite) {
  const Instruction& type = module.at(composite.type());
  if (type.opcode() != Op::OpTypeArray || length_of(module, type) == composite.operand_count()) return {};
  return error(module.location_of(composite), "an array of length {} once specialised is given {} elements",
               length_of(module, type), composite.operand_count());
}

// `operand` is the composite, and the indices follow it.
Result<> check_indices(const Module& module, const Instruction& access, size_t operand) {
  const Instruction* type = &module.at(module.at(access.id_operand(operand)).type());
  for (const uint32_t index : access.operands().subspan(operand + 1)) {
    if (type->opcode() == Op::OpTypeArray && index >= length_of(module, *type)) {
      return error(module.location_of(access), "index {} is past the end of an array of length {} once specialised",
                   index, length_of(module, *type));
    }
    type = &module.at(type->id_operand(type->opcode() == Op::OpTypeStruct ? index : 0));
  }
  return {};
}

// What the validator had to take on trust while lengths were unknown.
Result<> check_array_use(const Module& module, const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Op::OpTypeArray: return check_length(module, instruction);
    case Op::OpConstantComposite:
    case Op::OpCompositeConstruct: return check_constituents(module, instruction);
    case Op::OpCompositeExtract: return check_indices(module, instruction, 0);
    case Op::OpCompositeInsert: return check_indices(module, instruction, 1);
    default: return {};
  }
}

}  // namespace

Result<Changed> specialize(Module& module, const std::map<uint32_t, uint64_t>& values, Id entry) {
  return specialize(module, values, entry, EmptyArrays::refused);
}

Result<Changed> specialize(Module& module, const std::map<uint32_t, uint64_t>& values, Id entry,
                           EmptyArrays empty_arrays) {
  bool has_work = false;
  module.for_each_instruction([&](const Instruction& instruction) {
    has_work |= is_spec_constant(instruction.opcode()) || spirv::spelled_out_opcode(instruction.opcode());
  });
  if (!has_work) return Changed::no;
  freeze_constants(module, LW_TRY(spirv::Constants::evaluate(module, values, entry)));
  remove_spec_ids(module);
  if (empty_arrays == EmptyArrays::given_one_element) lengthen_empty_arrays(module);

  Result<> checked;
  module.for_each_instruction([&](const Instruction& instruction) {
    if (checked) checked = check_array_use(module, instruction);
  });
  LW_TRY(checked);
  for (spirv::Function& function : module.functions()) {
    for (spirv::Block& block : function.blocks()) LW_TRY(spell_out_constructions(module, block));
  }
  return Changed::yes;
}

}  // namespace lanewise::passes
