// The instructions of GLSL.std.450 that work component by component.
#include <numbers>

#include <spirv/unified1/GLSL.std.450.h>

#include "back/cpu/lower/maths.h"
#include "back/cpu/lower/memory.h"
#include "back/cpu/lower/operation.h"
#include "back/cpu/lower/pointer.h"
#include "back/cpu/lower/rounding.h"

namespace lanewise::cpu::lowering {
namespace {

Value signed_abs(Value x) { return apply(Op::smax, x, -x); }
Value float_sign(Value x) { return select(x > 0, 1, select(x < 0, -1, x)); }

Value smooth_step(Value low, Value high, Value x) {
  const Value t = clamp((x - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}

Value highest_bit(Value x) { return (bit_width(x.type()) - 1) - x.apply(Op::leading_zeros); }

bool find_bit(const Operation& op, Value (*find)(Value)) {
  return op.each([&](Value x) { return find(x).resize(op.result_type(), true); });
}

Value exponent_word(Value exponent) {
  if (exponent.type() == Type::i64) exponent = signed_clamp(exponent, INT32_MIN, INT32_MAX);
  return exponent.resize(Type::i32, true);
}

// The second part goes through a pointer if there is one, and otherwise joins the first in a struct.
template <typename Function>
bool give_two_parts(const Operation& op, const Function& split) {
  const std::optional<Pointer> pointer =
      op.operand_count() > 1 ? std::optional(pointer_of(op.context, op.id(1))) : std::nullopt;
  const Layout second_layout = pointer ? pointer->layout : op.result_layout().part(1);
  const spirv::ScalarType type = *(second_layout.scalar() ? second_layout : second_layout.part(0)).scalar();

  Values firsts;
  Values seconds;
  for (const Value x : op.numbers(0)) {
    auto [first, second] = split(x);
    if (!is_float(second.type())) second = second.resize(lane_type(type), true);
    firsts.push_back(first);
    seconds.push_back(is_half(type) ? second.convert(Op::float_to_half, Type::i16) : second);
  }
  if (pointer) {
    store(op.context, *pointer, seconds);
  } else {
    firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  }
  return op.give(std::move(firsts));
}

std::pair<Value, Value> fraction_and_whole(Value x) {
  const Value whole = x.apply(Op::trunc);
  return {maths::with_sign_of(select(equal(x, whole), 0, abs(x - whole)), x), whole};
}

bool lower_common(const Operation& op, uint32_t number) {
  switch (number) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return op.each(Op::round_even);
    case GLSLstd450Trunc: return op.each(Op::trunc);
    case GLSLstd450Floor: return op.each(Op::floor);
    case GLSLstd450Ceil: return op.each(Op::ceil);
    case GLSLstd450Fract:
      // A product fused into the subtraction could give a result below zero.
      op.context.build.allow_fusing(false);
      return op.each([](Value x) { return x - floor(x); });
    case GLSLstd450FAbs: return op.each(Op::fabs);
    case GLSLstd450SAbs: return op.each(signed_abs);
    case GLSLstd450FSign: return op.each(float_sign);
    case GLSLstd450SSign: return op.each([](Value x) { return signed_clamp(x, -1, 1); });
    case GLSLstd450FMin:
    case GLSLstd450NMin: return op.each(Op::fmin);
    case GLSLstd450UMin: return op.each(Op::umin);
    case GLSLstd450SMin: return op.each(Op::smin);
    case GLSLstd450FMax:
    case GLSLstd450NMax: return op.each(Op::fmax);
    case GLSLstd450UMax: return op.each(Op::umax);
    case GLSLstd450SMax: return op.each(Op::smax);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
    case GLSLstd450UClamp: return op.each(lane::clamp);
    case GLSLstd450SClamp: return op.each(lane::signed_clamp);
    case GLSLstd450FMix: return op.each([](Value x, Value y, Value a) { return x * (1 - a) + y * a; });
    case GLSLstd450Step: return op.each([](Value edge, Value x) { return select(x < edge, x.number(0), 1); });
    case GLSLstd450SmoothStep: return op.each(smooth_step);
    case GLSLstd450Fma:
      return op.each([&](Value a, Value b, Value c) { return fma_rounded(a, b, c, op.mode.rounding); });
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: op.context.build.allow_fusing(false); return give_two_parts(op, fraction_and_whole);
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return give_two_parts(op, maths::frexp);
    case GLSLstd450Ldexp: return op.each([](Value x, Value power) { return maths::ldexp(x, exponent_word(power)); });
    case GLSLstd450FindILsb:
      return find_bit(op, [](Value x) { return select(equal(x, 0), -1, x.apply(Op::trailing_zeros)); });
    case GLSLstd450FindUMsb: return find_bit(op, highest_bit);
    case GLSLstd450FindSMsb:
      return find_bit(op, [](Value x) { return highest_bit(x ^ signed_shift_right(x, bit_width(x.type()) - 1)); });
    default: return false;
  }
}

bool lower_elementary(const Operation& op, uint32_t number) {
  const Machine& machine = op.context.machine;
  switch (number) {
    case GLSLstd450Radians: return op.each([](Value x) { return x * (std::numbers::pi / 180); });
    case GLSLstd450Degrees: return op.each([](Value x) { return x * (180 / std::numbers::pi); });
    case GLSLstd450Sin: return op.each([&](Value x) { return maths::sin(x, machine); });
    case GLSLstd450Cos: return op.each([&](Value x) { return maths::cos(x, machine); });
    case GLSLstd450Tan: return op.each([&](Value x) { return maths::tan(x, machine); });
    case GLSLstd450Asin: return op.each(maths::asin);
    case GLSLstd450Acos: return op.each(maths::acos);
    case GLSLstd450Atan: return op.each(maths::atan);
    case GLSLstd450Atan2: return op.each(maths::atan2);
    case GLSLstd450Sinh: return op.each(maths::sinh);
    case GLSLstd450Cosh: return op.each(maths::cosh);
    case GLSLstd450Tanh: return op.each(maths::tanh);
    case GLSLstd450Asinh: return op.each(maths::asinh);
    case GLSLstd450Acosh: return op.each(maths::acosh);
    case GLSLstd450Atanh: return op.each(maths::atanh);
    case GLSLstd450Pow: return op.each(maths::pow);
    case GLSLstd450Exp: return op.each(maths::exp);
    case GLSLstd450Log: return op.each(maths::log);
    case GLSLstd450Exp2: return op.each(maths::exp2);
    case GLSLstd450Log2: return op.each(maths::log2);
    case GLSLstd450Sqrt: return op.each([&](Value x) { return sqrt_rounded(x, op.mode.rounding); });
    case GLSLstd450InverseSqrt:
      // The CPU's estimate takes a denormal for zero.
      if (op.mode.denormals != Denormals::preserved || op.result_type() != Type::f32) return op.each(Op::rsqrt);
      return op.each(
          [](Value x) { return x.convert(Op::fconvert, Type::f64).apply(Op::rsqrt).convert(Op::fconvert, Type::f32); });
    default: return false;
  }
}

}  // namespace

bool lower_glsl_std(const Operation& op, uint32_t number) {
  return lower_common(op, number) || lower_elementary(op, number);
}

}  // namespace lanewise::cpu::lowering
