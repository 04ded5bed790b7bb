// Evaluates constants in the order of their declaration, so nothing recurses from one to another.
//
// The validator does not look inside OpSpecConstantOp, so the types of its operands are checked here.
#include <lanewise/spirv/constants.h>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/fold.h"
#include "spirv/grammar.h"
#include "spirv/replicated.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

constexpr uint32_t undefined_component = 0xFFFFFFFF;

FloatModes float_modes_of(const Module& module, Id entry) {
  const Instruction* first = module.section(Section::entry_points).first();
  if (entry == Id::none && first != nullptr) entry = first->id_operand(1);
  FloatModes modes;
  for (const Instruction& declared : module.section(Section::execution_modes)) {
    if (declared.id_operand(0) != entry) continue;
    const spv::ExecutionMode mode{declared.operand(1)};
    if (mode == spv::ExecutionMode::RoundingModeRTZ) modes.toward_zero |= declared.operand(2);
    if (mode == spv::ExecutionMode::DenormFlushToZero) modes.flushed |= declared.operand(2);
  }
  return modes;
}

}  // namespace

class Constants::Evaluator {
 public:
  Evaluator(const Module& module, const std::map<uint32_t, uint64_t>& specialization, Id entry)
      : module_(module), specialization_(specialization), modes_(float_modes_of(module, entry)) {}

  Result<Constants> run() && {
    for (const Instruction& instruction : module_.section(Section::globals)) {
      current_ = &instruction;
      const Constant* value = LW_TRY(evaluate());
      if (value != nullptr) constants_.by_id_[instruction.result()] = value;
    }
    return std::move(constants_);
  }

 private:
  using Value = Result<const Constant*>;
  using Words = std::span<const uint32_t>;
  using Parts = std::vector<const Constant*>;

  // Null for an instruction that is not a constant.
  Value evaluate() {
    const Id type = current_->type();
    switch (current_->opcode()) {
      case Op::OpUndef:
      case Op::OpConstantNull:
      case Op::OpConstantFalse: return null(type);
      case Op::OpConstantTrue: return scalar(type, 1);
      case Op::OpConstant: return scalar(type, literal_bits(current_->operands()));
      case Op::OpSpecConstantFalse: return scalar(type, specialized(0) != 0);
      case Op::OpSpecConstantTrue: return scalar(type, specialized(1) != 0);
      case Op::OpSpecConstant: return scalar(type, specialized(literal_bits(current_->operands())));
      case Op::OpConstantComposite:
      case Op::OpSpecConstantComposite: return composite(type, LW_TRY(values_of(current_->operands())));
      case Op::OpSpecConstantOp: {
        const Constant* value = LW_TRY(operate(Op{current_->operand(0)}, current_->operands().subspan(1)));
        if (value->type != type) return fault("has the wrong result type");
        return value;
      }
      default: return spelled_out_opcode(current_->opcode()) ? replicate() : nullptr;
    }
  }

  Value replicate() {
    const uint64_t count = LW_TRY(replicated_count(module_, *current_, part_count(current_->type())));
    return composite(current_->type(), Parts(count, LW_TRY(value_of(current_->operand(0)))));
  }

  uint64_t specialized(uint64_t default_bits) const {
    const auto spec_id = module_.decoration(current_->result(), spv::Decoration::SpecId);
    const auto given = spec_id ? specialization_.find(spec_id->front()) : specialization_.end();
    return given != specialization_.end() ? given->second : default_bits;
  }

  Value operate(Op opcode, Words operands) {
    if (static_cast<uint32_t>(opcode) >= first_extension_value) {
      return unsupported(module_.location_of(*current_), "{} is not supported", opcode_name(opcode));
    }
    if (opcode == Op::OpCompositeExtract) {
      const Constant* value = LW_TRY(value_of(operands[0]));
      for (const uint32_t index : operands.subspan(1)) value = LW_TRY(part(*value, index));
      return value;
    }
    if (opcode == Op::OpCompositeInsert) {
      const Parts values = LW_TRY(values_of(operands.first(2)));
      return insert(*values[0], *values[1], operands.subspan(2));
    }
    if (opcode == Op::OpVectorShuffle) {
      const Parts values = LW_TRY(values_of(operands.first(2)));
      return shuffle(*values[0], *values[1], operands.subspan(2));
    }
    const Parts values = LW_TRY(values_of(operands));
    if (opcode == Op::OpSelect && is_scalar(values[0]->type)) return values[values[0]->bits != 0 ? 1 : 2];
    if (!is_vector(current_->type())) return fold_scalars(opcode, current_->type(), values);
    return fold_components(opcode, current_->type(), values);
  }

  Value fold_scalars(Op opcode, Id type, const Parts& values) {
    if (!is_scalar(type)) return fault("has the wrong result type");
    std::vector<ScalarValue> scalars;
    for (const Constant* value : values) {
      if (!is_scalar(value->type)) return fault("has an operand of the wrong type");
      scalars.push_back({value->bits, width_of(module_.at(value->type))});
    }
    const std::optional<uint64_t> bits = fold(opcode, width_of(module_.at(type)), scalars, modes_);
    if (!bits) return fault(fmt::format("uses {}, which a shader's constants cannot", opcode_name(opcode)));
    return scalar(type, *bits);
  }

  Value fold_components(Op opcode, Id type, const Parts& vectors) {
    Parts results;
    for (uint32_t index = 0; index < part_count(type); ++index) {
      Parts components;
      for (const Constant* vector : vectors) components.push_back(LW_TRY(part(*vector, index)));
      results.push_back(LW_TRY(fold_scalars(opcode, part_type(type, index), components)));
    }
    return composite(type, std::move(results));
  }

  Value shuffle(const Constant& first, const Constant& second, Words indices) {
    const Id type = current_->type();
    if (!is_vector(type) || part_count(type) != indices.size()) return fault("has the wrong result type");
    const uint64_t first_count = part_count(first.type);
    Parts parts;
    for (const uint32_t index : indices) {
      if (index == undefined_component) {
        parts.push_back(null(part_type(type, 0)));
      } else {
        parts.push_back(LW_TRY(index < first_count ? part(first, index) : part(second, index - first_count)));
      }
      if (parts.back()->type != part_type(type, 0)) return fault("has an operand of the wrong type");
    }
    return composite(type, std::move(parts));
  }

  Value insert(const Constant& object, const Constant& into, Words path) {
    if (path.empty()) return object.type == into.type ? Value(&object) : fault("has an operand of the wrong type");
    const Constant* old_part = LW_TRY(part(into, path[0]));
    const uint64_t count = part_count(into.type);
    if (count > limits::composite_parts) {
      return fault(fmt::format("has {} parts, and a constant can have at most {}", count, limits::composite_parts));
    }
    if (path[0] >= count) return fault(fmt::format("takes part {} of a value that has {}", path[0], count));
    Parts parts;
    for (uint64_t index = 0; index < count; ++index) parts.push_back(LW_TRY(part(into, index)));
    parts[path[0]] = LW_TRY(insert(object, *old_part, path.subspan(1)));
    return composite(into.type, std::move(parts));
  }

  Value part(const Constant& whole, uint64_t index) {
    const uint64_t count = whole.parts.empty() ? part_count(whole.type) : whole.parts.size();
    if (index >= count) return fault(fmt::format("takes part {} of a value that has {}", index, count));
    if (!whole.parts.empty()) return whole.parts[index];
    const Constant*& shared = nulls_[part_type(whole.type, index)];
    if (shared == nullptr) shared = null(part_type(whole.type, index));
    return shared;
  }

  Value value_of(uint32_t id) const {
    const Constant* value = constants_.find(Id{id});
    return value != nullptr ? Value(value) : fault("has an operand that is not an earlier constant");
  }

  Result<Parts> values_of(Words ids) const {
    Parts values;
    for (const uint32_t id : ids) values.push_back(LW_TRY(value_of(id)));
    return values;
  }

  const Constant* null(Id type) { return composite(type, {}); }
  const Constant* scalar(Id type, uint64_t bits) {
    return &constants_.values_.emplace_back(Constant{type, truncate(bits, width_of(module_.at(type)))});
  }
  const Constant* composite(Id type, Parts parts) {
    return &constants_.values_.emplace_back(Constant{type, 0, std::move(parts)});
  }

  bool is_vector(Id type) const { return module_.at(type).opcode() == Op::OpTypeVector; }
  bool is_scalar(Id type) const {
    return is_number_type(module_.at(type)) || module_.at(type).opcode() == Op::OpTypeBool;
  }

  uint64_t part_count(Id type_id) const {
    const Instruction& type = module_.at(type_id);
    switch (type.opcode()) {
      case Op::OpTypeVector:
      case Op::OpTypeMatrix: return type.operand(1);
      case Op::OpTypeStruct: return type.operand_count();
      case Op::OpTypeArray: {
        const Constant* length = constants_.find(type.id_operand(1));
        return length != nullptr ? length->bits : 0;
      }
      default: return 0;
    }
  }

  Id part_type(Id type_id, uint64_t index) const {
    const Instruction& type = module_.at(type_id);
    return type.id_operand(type.opcode() == Op::OpTypeStruct ? index : 0);
  }

  Error fault(std::string_view what) const {
    return error(module_.location_of(*current_), "the constant {} {}", module_.describe(current_->result()), what);
  }

  const Module& module_;
  const std::map<uint32_t, uint64_t>& specialization_;
  const FloatModes modes_;
  Constants constants_;
  std::unordered_map<Id, const Constant*> nulls_;  // by type
  const Instruction* current_ = nullptr;
};

Result<Constants> Constants::evaluate(const Module& module, const std::map<uint32_t, uint64_t>& specialization,
                                      Id entry) {
  return Evaluator(module, specialization, entry).run();
}

const Constant* Constants::find(Id id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

Operands literal_of(const Instruction& type, uint64_t bits) {
  const uint32_t width = width_of(type);
  const uint64_t extended = is_signed_type(type) ? sign_extend(bits, width) : truncate(bits, width);
  return width > 32 ? Operands{extended, extended >> 32} : Operands{extended};
}

}  // namespace lanewise::spirv
