// Operators and conversions, on values that have been emitted.
#include "front/glsl/emit/emitter.h"
#include "front/glsl/fold/scalars.h"

namespace lanewise::glsl {
namespace {

using enum spv::Op;

spv::Op opcode_of(Operator op, Scalar scalar) {
  // For floats, signed and unsigned integers, and booleans; in the order of Operator.
  constexpr std::array<spv::Op, 4> opcodes[] = {
      {},
      {OpFNegate, OpSNegate, OpSNegate},
      {OpNop, OpNop, OpNop, OpLogicalNot},
      {OpNop, OpNot, OpNot},
      {OpFAdd, OpIAdd, OpIAdd},
      {OpFSub, OpISub, OpISub},
      {OpFMul, OpIMul, OpIMul},
      {OpFDiv, OpSDiv, OpUDiv},
      {OpNop, OpSMod, OpUMod},
      {OpNop, OpShiftLeftLogical, OpShiftLeftLogical},
      {OpNop, OpShiftRightArithmetic, OpShiftRightLogical},
      {OpNop, OpBitwiseAnd, OpBitwiseAnd},
      {OpNop, OpBitwiseOr, OpBitwiseOr},
      {OpNop, OpBitwiseXor, OpBitwiseXor},
      {OpFOrdLessThan, OpSLessThan, OpULessThan},
      {OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual},
      {OpFOrdGreaterThan, OpSGreaterThan, OpUGreaterThan},
      {OpFOrdGreaterThanEqual, OpSGreaterThanEqual, OpUGreaterThanEqual},
      {OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual},
      {OpFUnordNotEqual, OpINotEqual, OpINotEqual, OpLogicalNotEqual},
      {OpNop, OpNop, OpNop, OpLogicalAnd},
      {OpNop, OpNop, OpNop, OpLogicalOr},
      {OpNop, OpNop, OpNop, OpLogicalNotEqual},
  };
  return opcodes[static_cast<size_t>(op)][is_float(scalar) ? 0 : is_signed(scalar) ? 1 : is_integer(scalar) ? 2 : 3];
}

}  // namespace

Id Emitter::operation(spv::Op opcode, const Type* type, const Operands& operands) {
  if (type->is(Kind::none)) return build_.emit(opcode, operands), Id::none;
  if (!is_making_constant_) return build_.emit(opcode, type_id(type), operands);
  // Equal ones must be one, or two arrays of that length would differ in type.
  const bool composes = opcode == OpCompositeConstruct;
  const Operands whole = Operands{type_id(type), opcode}.add_all(operands);
  Id& known = specialized_[{whole.words().begin(), whole.words().end()}];
  if (known == Id::none)
    known = build_.make(composes ? OpSpecConstantComposite : OpSpecConstantOp, type_id(type),
                        composes ? operands : Operands{opcode}.add_all(operands));
  return known;
}

Id Emitter::compose(const Type* type, const std::vector<Id>& parts) {
  return type->is_scalar() ? parts[0] : operation(OpCompositeConstruct, type, Operands().add_all(parts));
}

Id Emitter::extract(Typed whole, uint32_t index) {
  return whole.type->is_scalar() ? whole.id : operation(OpCompositeExtract, whole.type->part(index), {whole.id, index});
}

Id Emitter::spread(Typed scalar, uint32_t rows) {
  if (!scalar.type->is_scalar() || rows == 1) return scalar.id;
  const Type* type = numeric_type(scalar.type->scalar, rows);
  const std::vector<Id> parts(rows, scalar.id);
  return module_.scalar_constant_bits(scalar.id) ? build_.composite_constant(type_id(type), parts)
                                                 : compose(type, parts);
}

Id Emitter::filled(const Type* type, uint64_t whole_number) {
  return constant(type, std::vector<uint64_t>(type->scalars, convert_scalar(whole_number, Scalar::u64, type->scalar)));
}

Id Emitter::arithmetic(const Expr& expr, spv::Op opcode, const Type* type, const Operands& operands) {
  const Id result = operation(opcode, type, operands);
  if ((expr.flags & flag::precise) != 0 && is_float(type->scalar) && !is_making_constant_)
    build_.decorate(result, spv::Decoration::NoContraction);
  return is_making_constant_ ? result : mark_nonuniform(result, expr.flags);
}

Id Emitter::unary(const Expr& expr, Id operand) {
  const spv::Op opcode = opcode_of(expr.op, expr.type->scalar);
  if (!expr.type->is_matrix()) return arithmetic(expr, opcode, expr.type, {operand});
  std::vector<Id> columns;
  for (uint32_t index = 0; index < expr.type->columns; ++index)
    columns.push_back(arithmetic(expr, opcode, expr.type->part(0), {extract({operand, expr.type}, index)}));
  return compose(expr.type, columns);
}

Id Emitter::comparison(Operator op, Typed left, Id right) {
  const Type* truth = numeric_type(Scalar::boolean);
  const Type& type = *left.type;
  if (type.is_scalar()) return operation(opcode_of(op, type.scalar), truth, {left.id, right});
  if (type.is_vector() && !is_making_constant_) {
    const Id each = operation(opcode_of(op, type.scalar), type.with_scalar(Scalar::boolean), {left.id, right});
    return operation(op == Operator::equal ? OpAll : OpAny, truth, {each});
  }
  Id whole = Id::none;
  for (uint32_t index = 0; index < type.part_count(); ++index) {
    mark_line({});
    const Id first = extract(left, index);
    const Id part = comparison(op, {first, type.part(index)}, extract({right, &type}, index));
    whole = index == 0 ? part : operation(op == Operator::equal ? OpLogicalAnd : OpLogicalOr, truth, {whole, part});
  }
  return whole;
}

Id Emitter::reference_arithmetic(Operator op, Typed left, Typed right) {
  const Type* wide = numeric_type(Scalar::i64);
  if (!left.type->is(Kind::reference)) std::swap(left, right);
  const Id stride = filled(wide, layout_.reference_stride(*left.type->structure));
  const Type* bits = numeric_type(Scalar::u64);
  const Id address = operation(OpConvertPtrToU, bits, {left.id});
  if (right.type->is(Kind::reference)) {
    const Id bytes = operation(OpISub, wide, {address, operation(OpConvertPtrToU, bits, {right.id})});
    return operation(OpSDiv, wide, {bytes, stride});
  }
  const Id moved = operation(opcode_of(op, Scalar::i64), bits, {address, operation(OpIMul, wide, {right.id, stride})});
  return operation(OpConvertUToPtr, left.type, {moved});
}

Id Emitter::binary(const Expr& expr, Typed left, Typed right) {
  const Operator op = expr.op;
  const Type* type = expr.type;
  if (op >= Operator::less) return comparison(op, left, right.id);
  if (left.type->is(Kind::reference) || right.type->is(Kind::reference)) return reference_arithmetic(op, left, right);
  if (is_linear_product(op, *left.type, *right.type)) {
    const spv::Op opcode = left.type->is_vector()    ? OpVectorTimesMatrix
                           : right.type->is_vector() ? OpMatrixTimesVector
                                                     : OpMatrixTimesMatrix;
    return arithmetic(expr, opcode, type, {left.id, right.id});
  }
  if (op == Operator::multiply && is_float(type->scalar) && left.type != right.type) {
    if (left.type->is_scalar()) std::swap(left, right);
    return arithmetic(expr, type->is_matrix() ? OpMatrixTimesScalar : OpVectorTimesScalar, type, {left.id, right.id});
  }
  left.id = spread(left, type->rows);
  right.id = spread(right, type->rows);
  if (!type->is_matrix()) return arithmetic(expr, opcode_of(op, type->scalar), type, {left.id, right.id});
  std::vector<Id> columns;
  for (uint32_t index = 0; index < type->columns; ++index) {
    columns.push_back(
        arithmetic(expr, opcode_of(op, type->scalar), type->part(0), {extract(left, index), extract(right, index)}));
  }
  return compose(type, columns);
}

Id Emitter::select(Typed condition, Typed if_true, Id if_false) {
  const Id each =
      language_.env.spirv_minor >= 4 && !is_making_constant_ ? condition.id : spread(condition, if_true.type->rows);
  return operation(OpSelect, if_true.type, {each, if_true.id, if_false});
}

Id Emitter::convert_integers(Typed from, const Type* to) {
  const Scalar source = from.type->scalar;
  const uint32_t bits = bits_of(to->scalar);
  // Adding zero is the way to change the sign of a specialisation constant.
  if (bits == bits_of(source))
    return is_making_constant_ ? operation(OpIAdd, to, {from.id, filled(to, 0)}) : operation(OpBitcast, to, {from.id});
  const bool lacks_unsigned = is_making_constant_ && language_.env.spirv_minor < 4;
  const Type* resized = to->with_scalar(integer_of(bits, is_signed(source)));
  Id result = operation(is_signed(source) || lacks_unsigned ? OpSConvert : OpUConvert, resized, {from.id});
  if (!is_signed(source) && lacks_unsigned && bits > bits_of(source)) {
    result = operation(OpBitwiseAnd, resized, {result, filled(resized, (uint64_t{1} << bits_of(source)) - 1)});
  }
  return convert({result, resized}, to);
}

Id Emitter::convert(Typed from, const Type* to) {
  const Type& source = *from.type;
  if (&source == to || source.is_opaque()) return from.id;
  if (source.is(Kind::reference) || to->is(Kind::reference)) {
    return operation(source.is_scalar() ? OpConvertUToPtr
                     : to->is_scalar()  ? OpConvertPtrToU
                                        : OpBitcast,
                     to, {from.id});
  }
  if (to->is_matrix()) {
    std::vector<Id> columns;
    for (uint32_t index = 0; index < to->columns; ++index)
      columns.push_back(convert({extract(from, index), source.part(0)}, to->part(0)));
    return compose(to, columns);
  }
  if (!is_float(source.scalar) || !is_float(to->scalar)) {
    for (const auto& [narrow, other] : {std::pair(&source, to), std::pair(to, &source)}) {
      const Type* wide = narrow->with_scalar(widened(narrow->scalar));
      if (is_only_stored(*narrow) && other != wide) return convert({convert(from, wide), wide}, to);
    }
  }
  if (to->scalar == Scalar::boolean)
    return operation(opcode_of(Operator::not_equal, source.scalar), to, {from.id, filled(&source, 0)});
  if (source.scalar == Scalar::boolean) return operation(OpSelect, to, {from.id, filled(to, 1), filled(to, 0)});
  if (is_float(source.scalar))
    return operation(is_float(to->scalar)    ? OpFConvert
                     : is_signed(to->scalar) ? OpConvertFToS
                                             : OpConvertFToU,
                     to, {from.id});
  return is_float(to->scalar) ? operation(is_signed(source.scalar) ? OpConvertSToF : OpConvertUToF, to, {from.id})
                              : convert_integers(from, to);
}

}  // namespace lanewise::glsl
