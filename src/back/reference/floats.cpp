// Floating-point arithmetic, component by component. A result is worked out in doubles, by the host's maths library
// where it needs one, and then rounded once. Nothing is fused but Fma.
#include <algorithm>
#include <numbers>

#include <spirv/unified1/AMD_shader_trinary_minmax.h>

#include "back/reference/componentwise.h"
#include "back/reference/families.h"

namespace lanewise::reference {
namespace {

using RealRule = double (*)(double, double, double);

template <typename Rule>
double in_doubles(double a, double b, double c) {
  return apply_rule<Rule, double>(a, b, c, 0);
}

// Any types, rounding and treatment of denormals. The rule is a pointer so that there is one copy of this.
void map_reals(Context& context, const Operation& op, const RealRule& rule) {
  const RoundingScope scope(op.rounding);
  const auto operand = [&](size_t index, uint32_t scalar, uint32_t lane) {
    const Value& value = op.operands[index];
    return value.count == 0 ? 0 : number_in(context.spread(value, scalar)[lane], value);
  };
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    Cell* out = context.row(op.result, scalar);
    for (const uint32_t lane : context.lanes()) {
      const double number = rule(operand(0, scalar, lane), operand(1, scalar, lane), operand(2, scalar, lane));
      out[lane] = cell_for(number, op.result, op.rounding);
    }
  }
}

template <typename Rule>
void map_singles(Context& context, const Operation& op) {
  map_cells(context, op, [](Cell a, Cell b, Cell c, Cell) {
    return cell_of(apply_rule<Rule, float>(single_in(a), single_in(b), single_in(c), 0));
  });
}

Operation& emit_reals(Decoder& decoder, const Value& result, RealRule rule, size_t arity) {
  Operation& op = decoder.emit_with<map_reals>(rule, result);
  op.role = Role::componentwise;
  for (size_t index = 0; index < arity; ++index) op.operands[index] = decoder.argument(index);
  decoder.require_componentwise(op, arity);
  return op;
}

template <typename Rule>
bool emit_real_rule(Decoder& decoder, Rule) {
  emit_reals(decoder, decoder.result(), in_doubles<Rule>, arity_of<Rule, double>);
  return true;
}

// For a rule that is as right in floats as in doubles, and common enough to have a loop of its own.
template <typename Rule>
bool emit_exact_rule(Decoder& decoder, Rule) {
  constexpr size_t arity = arity_of<Rule, double>;
  Operation& op = emit_reals(decoder, decoder.result(), in_doubles<Rule>, arity);
  const bool is_usual = std::all_of(op.operands.begin(), op.operands.begin() + arity, is_plain_single);
  if (is_usual && op.rounding == Rounding::RTE) op.run = map_singles<Rule>;
  return true;
}

bool as_componentwise(Operation& op) {
  op.role = Role::componentwise;
  return true;
}

double unchanged(double a, double, double) { return a; }

// An integer may have more bits than a double. Keeping a trace of the lowest ones avoids rounding twice.
void integer_to_float(Context& context, const Operation& op) {
  const RoundingScope scope(op.rounding);
  const Value& from = op.operands[0];
  map_cells(context, op, [&](Cell cell, Cell, Cell, Cell) {
    constexpr Cell spare = low_bits(11);
    const bool has_sign = from.kind == spirv::ScalarKind::signed_integer;
    Cell wide = has_sign ? signed_value(cell, from.bits) : cell;
    const Cell magnitude = has_sign && static_cast<int64_t>(wide) < 0 ? -wide : wide;
    if (op.result.bits < 64 && magnitude >> 53 != 0 && (wide & spare) != 0) wide = (wide & ~spare) | (spare + 1);
    const double number = has_sign ? static_cast<double>(static_cast<int64_t>(wide)) : static_cast<double>(wide);
    return cell_for(number, op.result, op.rounding);
  });
}

// Vulkan defines these by a formula whose every step is rounded, and near a multiple of the divisor that decides the
// result.
void float_remainder(Context& context, const Operation& op, const bool& floors) {
  const RoundingScope scope(op.rounding);
  map_cells(context, op, [&](Cell a, Cell b, Cell, Cell) {
    const double x = number_in(a, op.operands[0]);
    const double y = number_in(b, op.operands[1]);
    const double quotient = rounded(x / y, op);
    return cell_for(x - rounded(y * (floors ? std::floor(quotient) : std::trunc(quotient)), op), op.result,
                    op.rounding);
  });
}

double quantized_to_half(double a) {
  Value flushing = half_type;
  flushing.flushes_denormals = true;
  return number_in(cell_for(a, flushing), half_type);
}

double smooth_step(double low, double high, double x) {
  const double t = lesser(greater((x - low) / (high - low), 0.0), 1.0);
  return t * t * (3 - 2 * t);
}

double nearest_even(double a) { return std::copysign(std::isfinite(a) ? a - std::remainder(a, 1.0) : a, a); }
double scaled(double a, double exponent, double) { return std::ldexp(a, std::clamp<double>(exponent, -4096, 4096)); }
double fraction_part(double a, double, double) { return std::copysign(std::isinf(a) ? 0 : a - std::trunc(a), a); }
double whole_part(double a, double, double) { return std::trunc(a); }

double significand_part(double a, double, double) {
  int exponent = 0;
  return std::frexp(a, &exponent);
}

double exponent_part(double a, double, double) { return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0; }

// The second part goes to a pointer if there is one, and otherwise both go to a struct.
bool emit_split(Decoder& decoder, RealRule first, RealRule second) {
  const bool has_pointer = decoder.argument_count() == 2;
  emit_reals(decoder, has_pointer ? decoder.result() : member_of_pair(decoder, 0), first, 1);
  const Value other = has_pointer ? decoder.temporary(decoder.pointee(decoder.argument_id(1)).layout.type())
                                  : member_of_pair(decoder, 1);
  emit_reals(decoder, other.is_float() ? other : other.as_signed(), second, 1);
  if (has_pointer) emit_store(decoder, decoder.argument_id(1), other);
  return true;
}

}  // namespace

bool decode_float(Decoder& decoder) {
  using enum spv::Op;
  const auto exact = [&](auto each) { return emit_exact_rule(decoder, each); };
  const auto real = [&](auto each) { return emit_real_rule(decoder, each); };
  const spv::Op opcode = decoder.opcode();
  switch (opcode) {
    case OpFNegate: return exact([](auto a) { return -a; });
    case OpFAdd: return exact([](auto a, auto b) { return a + b; });
    case OpFSub: return exact([](auto a, auto b) { return a - b; });
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar:
    case OpFMul: return exact([](auto a, auto b) { return a * b; });
    case OpFDiv: return exact([](auto a, auto b) { return a / b; });
    case OpFRem:
    case OpFMod:
      return as_componentwise(decoder.emit_with<float_remainder>(opcode == OpFMod, decoder.result(),
                                                                 {decoder.argument(0), decoder.argument(1)}));

    case OpFOrdEqual: return exact([](auto a, auto b) { return a == b; });
    case OpFOrdNotEqual: return exact([](auto a, auto b) { return a < b || a > b; });
    case OpFOrdLessThan: return exact([](auto a, auto b) { return a < b; });
    case OpFOrdLessThanEqual: return exact([](auto a, auto b) { return a <= b; });
    case OpFOrdGreaterThan: return exact([](auto a, auto b) { return a > b; });
    case OpFOrdGreaterThanEqual: return exact([](auto a, auto b) { return a >= b; });
    case OpFUnordNotEqual: return exact([](auto a, auto b) { return a != b; });
    case OpFUnordEqual: return real([](double a, double b) { return !(a < b || a > b); });
    case OpFUnordLessThan: return real([](double a, double b) { return !(a >= b); });
    case OpFUnordLessThanEqual: return real([](double a, double b) { return !(a > b); });
    case OpFUnordGreaterThan: return real([](double a, double b) { return !(a <= b); });
    case OpFUnordGreaterThanEqual: return real([](double a, double b) { return !(a < b); });
    case OpIsNan: return real([](double a) { return std::isnan(a); });
    case OpIsInf: return real([](double a) { return std::isinf(a); });

    case OpQuantizeToF16: return real([](double a) { return quantized_to_half(a); });
    case OpFConvert: emit_reals(decoder, decoder.result(), unchanged, 1); return true;
    case OpConvertFToS: emit_reals(decoder, decoder.result().as_signed(), unchanged, 1); return true;
    case OpConvertFToU: emit_reals(decoder, decoder.result().as_unsigned(), unchanged, 1); return true;
    case OpConvertSToF:
      return as_componentwise(decoder.emit(integer_to_float, decoder.result(), {decoder.argument(0).as_signed()}));
    case OpConvertUToF:
      return as_componentwise(decoder.emit(integer_to_float, decoder.result(), {decoder.argument(0).as_unsigned()}));
    default: return false;
  }
}

bool decode_glsl_float(Decoder& decoder, GLSLstd450 number) {
  const auto exact = [&](auto each) { return emit_exact_rule(decoder, each); };
  const auto real = [&](auto each) { return emit_real_rule(decoder, each); };
  switch (number) {
    case GLSLstd450FAbs: return exact([](auto a) { return std::fabs(a); });
    case GLSLstd450FSign: return real([](double a) { return (a > 0) - (a < 0); });
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return real([](double a) { return nearest_even(a); });
    case GLSLstd450Trunc: return real([](double a) { return std::trunc(a); });
    case GLSLstd450Floor: return exact([](auto a) { return std::floor(a); });
    case GLSLstd450Ceil: return real([](double a) { return std::ceil(a); });
    case GLSLstd450Fract: return exact([](auto a) { return a - std::floor(a); });
    case GLSLstd450NMin:
    case GLSLstd450FMin: return exact([](auto a, auto b) { return lesser(a, b); });
    case GLSLstd450NMax:
    case GLSLstd450FMax: return exact([](auto a, auto b) { return greater(a, b); });
    case GLSLstd450NClamp:
    case GLSLstd450FClamp: return exact([](auto a, auto b, auto c) { return lesser(greater(a, b), c); });
    case GLSLstd450Fma: return exact([](auto a, auto b, auto c) { return std::fma(a, b, c); });
    case GLSLstd450FMix: return real([](double a, double b, double t) { return a * (1 - t) + b * t; });
    case GLSLstd450Step: return real([](double edge, double a) { return !(a < edge); });
    case GLSLstd450SmoothStep: return real([](double a, double b, double c) { return smooth_step(a, b, c); });

    case GLSLstd450Radians: return real([](double a) { return a * (std::numbers::pi / 180); });
    case GLSLstd450Degrees: return real([](double a) { return a * (180 / std::numbers::pi); });
    case GLSLstd450Sin: return real([](double a) { return std::sin(a); });
    case GLSLstd450Cos: return real([](double a) { return std::cos(a); });
    case GLSLstd450Tan: return real([](double a) { return std::tan(a); });
    case GLSLstd450Asin: return real([](double a) { return std::asin(a); });
    case GLSLstd450Acos: return real([](double a) { return std::acos(a); });
    case GLSLstd450Atan: return real([](double a) { return std::atan(a); });
    case GLSLstd450Atan2: return real([](double y, double x) { return std::atan2(y, x); });
    case GLSLstd450Sinh: return real([](double a) { return std::sinh(a); });
    case GLSLstd450Cosh: return real([](double a) { return std::cosh(a); });
    case GLSLstd450Tanh: return real([](double a) { return std::tanh(a); });
    case GLSLstd450Asinh: return real([](double a) { return std::asinh(a); });
    case GLSLstd450Acosh: return real([](double a) { return std::acosh(a); });
    case GLSLstd450Atanh: return real([](double a) { return std::atanh(a); });
    case GLSLstd450Pow: return real([](double a, double b) { return std::pow(a, b); });
    case GLSLstd450Exp: return real([](double a) { return std::exp(a); });
    case GLSLstd450Exp2: return real([](double a) { return std::exp2(a); });
    case GLSLstd450Log: return real([](double a) { return std::log(a); });
    case GLSLstd450Log2: return real([](double a) { return std::log2(a); });
    case GLSLstd450Sqrt: return exact([](auto a) { return std::sqrt(a); });
    case GLSLstd450InverseSqrt: return real([](double a) { return 1 / std::sqrt(a); });

    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: return emit_split(decoder, fraction_part, whole_part);
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return emit_split(decoder, significand_part, exponent_part);
    case GLSLstd450Ldexp: {
      Operation& op = emit_reals(decoder, decoder.result(), scaled, 2);
      op.operands[1] = op.operands[1].as_signed();
      return true;
    }
    default: return false;
  }
}

bool decode_amd_float_trinary(Decoder& decoder, uint32_t number) {
  const auto real = [&](auto each) { return emit_real_rule(decoder, each); };
  switch (number) {
    case AMD_shader_trinary_minmaxFMin3AMD:
      return real([](double a, double b, double c) { return lesser(lesser(a, b), c); });
    case AMD_shader_trinary_minmaxFMax3AMD:
      return real([](double a, double b, double c) { return greater(greater(a, b), c); });
    case AMD_shader_trinary_minmaxFMid3AMD:
      return real([](double a, double b, double c) { return greater(lesser(a, b), lesser(greater(a, b), c)); });
    default: return false;
  }
}

}  // namespace lanewise::reference
