// The builder's operations that work out their opcode and their result type.
#include <utility>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/builder_state.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

bool is_type_of_kind(const Module& module, Id type, Op kind) {
  const Instruction* definition = module.find(type);
  return definition != nullptr && definition->opcode() == kind;
}

// Of a vector, a matrix, or an array whose length is fixed.
std::optional<uint64_t> element_count(const Module& module, Id type) {
  if (is_type_of_kind(module, type, Op::OpTypeArray)) return module.scalar_constant_bits(module.at(type).id_operand(1));
  if (!is_type_of_kind(module, type, Op::OpTypeVector) && !is_type_of_kind(module, type, Op::OpTypeMatrix))
    return std::nullopt;
  return module.at(type).operand(1);
}

}  // namespace

// One operation, by the kind of its operands. OpNop where it has no meaning.
struct Builder::Opcodes {
  enum Form : uint8_t { binary, unary, comparison, shift };

  std::string_view name;
  Form form = binary;
  Op on_signed = Op::OpNop;
  Op on_unsigned = Op::OpNop;
  Op on_float = Op::OpNop;
  Op on_bool = Op::OpNop;

  Op on(const Instruction& scalar) const {
    if (scalar.opcode() == Op::OpTypeInt) return is_signed_type(scalar) ? on_signed : on_unsigned;
    return scalar.opcode() == Op::OpTypeFloat ? on_float : scalar.opcode() == Op::OpTypeBool ? on_bool : Op::OpNop;
  }
};

Id Builder::add(Id a, Id b) { return operate({"add", Opcodes::binary, Op::OpIAdd, Op::OpIAdd, Op::OpFAdd}, a, b); }

Id Builder::subtract(Id a, Id b) {
  return operate({"subtract", Opcodes::binary, Op::OpISub, Op::OpISub, Op::OpFSub}, a, b);
}

Id Builder::divide(Id a, Id b) {
  return operate({"divide", Opcodes::binary, Op::OpSDiv, Op::OpUDiv, Op::OpFDiv}, a, b);
}

Id Builder::remainder(Id a, Id b) {
  return operate({"remainder", Opcodes::binary, Op::OpSRem, Op::OpUMod, Op::OpFRem}, a, b);
}

Id Builder::negate(Id value) {
  return operate({"negate", Opcodes::unary, Op::OpSNegate, Op::OpSNegate, Op::OpFNegate}, value);
}

Id Builder::and_(Id a, Id b) {
  return operate({"and_", Opcodes::binary, Op::OpBitwiseAnd, Op::OpBitwiseAnd, Op::OpNop, Op::OpLogicalAnd}, a, b);
}

Id Builder::or_(Id a, Id b) {
  return operate({"or_", Opcodes::binary, Op::OpBitwiseOr, Op::OpBitwiseOr, Op::OpNop, Op::OpLogicalOr}, a, b);
}

Id Builder::xor_(Id a, Id b) {
  return operate({"xor_", Opcodes::binary, Op::OpBitwiseXor, Op::OpBitwiseXor, Op::OpNop, Op::OpLogicalNotEqual}, a, b);
}

Id Builder::not_(Id value) {
  return operate({"not_", Opcodes::unary, Op::OpNot, Op::OpNot, Op::OpNop, Op::OpLogicalNot}, value);
}

Id Builder::shift_left(Id value, Id count) {
  return operate({"shift_left", Opcodes::shift, Op::OpShiftLeftLogical, Op::OpShiftLeftLogical}, value, count);
}

Id Builder::shift_right(Id value, Id count) {
  return operate({"shift_right", Opcodes::shift, Op::OpShiftRightArithmetic, Op::OpShiftRightLogical}, value, count);
}

Id Builder::equal(Id a, Id b) {
  return operate({"equal", Opcodes::comparison, Op::OpIEqual, Op::OpIEqual, Op::OpFOrdEqual, Op::OpLogicalEqual}, a, b);
}

Id Builder::not_equal(Id a, Id b) {
  return operate(
      {"not_equal", Opcodes::comparison, Op::OpINotEqual, Op::OpINotEqual, Op::OpFUnordNotEqual, Op::OpLogicalNotEqual},
      a, b);
}

Id Builder::less(Id a, Id b) {
  return operate({"less", Opcodes::comparison, Op::OpSLessThan, Op::OpULessThan, Op::OpFOrdLessThan}, a, b);
}

Id Builder::less_equal(Id a, Id b) {
  return operate(
      {"less_equal", Opcodes::comparison, Op::OpSLessThanEqual, Op::OpULessThanEqual, Op::OpFOrdLessThanEqual}, a, b);
}

Id Builder::multiply(Id a, Id b) {
  const Id left = type_of(a);
  const Id right = type_of(b);
  const auto is = [&](Id type, Op kind) { return is_type_of_kind(module_, type, kind); };
  if (is(left, Op::OpTypeFloat) && is(right, Op::OpTypeMatrix)) return multiply(b, a);
  if (is(left, Op::OpTypeMatrix)) {
    const Id column = module_.at(left).id_operand(0);
    if (is(right, Op::OpTypeFloat)) return emit(Op::OpMatrixTimesScalar, left, {a, b});
    if (is(right, Op::OpTypeVector)) return emit(Op::OpMatrixTimesVector, column, {a, b});
    if (is(right, Op::OpTypeMatrix))
      return emit(Op::OpMatrixTimesMatrix, matrix_type(column, module_.at(right).operand(1)), {a, b});
  }
  if (is(left, Op::OpTypeVector) && is(right, Op::OpTypeMatrix)) {
    return emit(Op::OpVectorTimesMatrix, vector_type(module_.at(left).id_operand(0), module_.at(right).operand(1)),
                {a, b});
  }
  return operate({"multiply", Opcodes::binary, Op::OpIMul, Op::OpIMul, Op::OpFMul}, a, b);
}

Id Builder::dot(Id a, Id b) {
  const Id type = type_of(a);
  if (!holds_floats(type) || type != type_of(b)) return mistake("dot() needs floating-point operands of one type");
  if (!is_type_of_kind(module_, type, Op::OpTypeVector)) return multiply(a, b);
  return emit(Op::OpDot, module_.at(type).id_operand(0), {a, b});
}

Id Builder::select(Id condition, Id if_true, Id if_false) {
  const Id type = type_of(if_true);
  if (type != type_of(if_false)) return mistake("select() needs values of one type");
  return emit(Op::OpSelect, type, {spread_like(type, condition), if_true, if_false});
}

Id Builder::convert(Id type, Id value) {
  const Id source = type_of(value);
  if (source == type) return value;
  const Instruction* from = component_type(module_, source);
  const Instruction* to = component_type(module_, type);
  const auto is_scalar = [](const Instruction* each) {
    return each != nullptr && (is_number_type(*each) || each->opcode() == Op::OpTypeBool);
  };
  if (!is_scalar(from) || !is_scalar(to) || shaped_like(source, to->result()) != type) {
    return mistake(fmt::format("{} cannot be converted to {}", module_.describe(value), module_.describe(type)));
  }
  if (to->opcode() == Op::OpTypeBool) return not_equal(value, constant(source, 0));
  if (from->opcode() == Op::OpTypeBool) {
    const Id one = constant(type, 1);
    return select(value, one, constant(type, 0));
  }
  if (holds_floats(source)) {
    return emit(holds_floats(type)    ? Op::OpFConvert
                : is_signed_type(*to) ? Op::OpConvertFToS
                                      : Op::OpConvertFToU,
                type, {value});
  }
  if (holds_floats(type)) return emit(is_signed_type(*from) ? Op::OpConvertSToF : Op::OpConvertUToF, type, {value});
  if (width_of(*from) == width_of(*to)) return emit(Op::OpBitcast, type, {value});
  if (is_signed_type(*from)) return emit(Op::OpSConvert, type, {value});
  // OpUConvert can only give an unsigned type.
  return convert(type, emit(Op::OpUConvert, shaped_like(type, uint_type(width_of(*to))), {value}));
}

Id Builder::extract(Id composite, const std::vector<uint32_t>& indices) {
  Id part = type_of(composite);
  for (const uint32_t index : indices) {
    const std::optional<uint64_t> count = element_count(module_, part);
    part = count && index >= *count ? Id::none : part_type(module_, part, index);
    if (part == Id::none)
      return mistake(fmt::format("the index {} selects no part of {}", index, module_.describe(composite)));
  }
  return indices.empty() ? composite : emit(Op::OpCompositeExtract, part, Operands{composite}.add_all(indices));
}

Id Builder::construct(Id type, const std::vector<Id>& parts) {
  return emit(Op::OpCompositeConstruct, type, Operands().add_all(parts));
}

Id Builder::operate(const Opcodes& opcodes, Id a, Id b) {
  if (opcodes.form != Opcodes::unary) {
    a = spread_like(type_of(b), a);
    b = spread_like(type_of(a), b);
  }
  const Id type = type_of(a);
  const Instruction* scalar = component_type(module_, type);
  const Op opcode = scalar != nullptr ? opcodes.on(*scalar) : Op::OpNop;
  if (opcode == Op::OpNop)
    return mistake(fmt::format("{}() cannot take the type of {}", opcodes.name, module_.describe(a)));
  if (opcodes.form == Opcodes::unary) return place(opcode, type, true, words_of(a));
  if (opcodes.form != Opcodes::shift && type_of(b) != type) {
    return mistake(fmt::format("{}() needs operands of one type, unlike {} and {}", opcodes.name, module_.describe(a),
                               module_.describe(b)));
  }
  return place(opcode, opcodes.form == Opcodes::comparison ? shaped_like(type, bool_type()) : type, true,
               words_of(a, b));
}

// A vector of `component` if `type` is a vector, and otherwise `component` itself.
Id Builder::shaped_like(Id type, Id component) {
  return is_type_of_kind(module_, type, Op::OpTypeVector) ? vector_type(component, module_.at(type).operand(1))
                                                          : component;
}

// Repeats a scalar if `type` is a vector.
Id Builder::spread_like(Id type, Id value) {
  if (!is_type_of_kind(module_, type, Op::OpTypeVector)) return value;
  const Instruction* own = module_.find(type_of(value));
  if (own == nullptr || (!is_number_type(*own) && own->opcode() != Op::OpTypeBool)) return value;
  const std::vector<Id> parts(module_.at(type).operand(1), value);
  const Id vector = shaped_like(type, own->result());
  return module_.scalar_constant_bits(value) ? composite_constant(vector, parts) : construct(vector, parts);
}

}  // namespace lanewise::spirv
