#include "back/cpu/lower/rounding.h"

#include "back/cpu/lower/maths.h"

namespace lanewise::cpu::lowering {
namespace {

Value as_double(Value x) { return x.convert(Op::fconvert, Type::f64); }

// The next float toward zero, where `is_too_large`. From infinity that is the largest finite one.
Value step_back(Value x, Value is_too_large) {
  return select(is_too_large, x.as_integer() - 1, x.as_integer()).as(x.type());
}

// The exact result is nearest + error.
Value step_back_by(Value nearest, Value error) {
  return step_back(nearest, ((nearest > 0) & (error < 0)) | ((nearest < 0) & (error > 0)));
}

Value truncated_float(Value wide) {
  const Value nearest = wide.convert(Op::fconvert, Type::f32);
  return step_back(nearest, abs(as_double(nearest)) > abs(wide));
}

// The last bit records whether anything was lost, so that rounding again to fewer bits is as good as rounding once.
Value odd_float(Value wide) {
  const Value truncated = truncated_float(wide);
  const Value is_inexact = ~equal(as_double(truncated), wide);
  return (truncated.as_integer() | is_inexact.resize(Type::i32)).as(Type::f32);
}

// Dekker's exact sum. After an overflow the error is the opposite infinity.
Value truncated_sum(Value a, Value b) {
  const Value is_ordered = abs(a) >= abs(b);
  const Value sum = a + b;
  return step_back_by(sum, select(is_ordered, b, a) - (sum - select(is_ordered, a, b)));
}

// a * b - c by Dekker's exact product, for doubles near 1 and a `c` near the product. It needs no fused operation.
Value product_excess(Value a, Value b, Value c) {
  const auto upper_half = [](Value x) {
    const Value spread = x * (0x1p27 + 1);
    return spread - (spread - x);
  };
  const Value a_high = upper_half(a);
  const Value b_high = upper_half(b);
  const Value a_low = a - a_high;
  const Value b_low = b - b_high;
  const Value nearest = a * b;
  return (nearest - c) + (a_high * b_high - nearest + a_high * b_low + a_low * b_high + a_low * b_low);
}

Value truncated_ldexp(Value x, Value exponent) {
  const Value nearest = maths::ldexp(x, exponent);
  return step_back(nearest, abs(maths::ldexp(nearest, -exponent)) > abs(x));
}

// Working on the significands keeps the error clear of overflow and underflow.
Value truncated_double_product(Value a, Value b) {
  const auto [x, x_exponent] = maths::frexp(a);
  const auto [y, y_exponent] = maths::frexp(b);
  return truncated_ldexp(step_back_by(x * y, product_excess(x, y, x * y)), x_exponent + y_exponent);
}

Value truncated_double_quotient(Value a, Value b) {
  const auto [x, x_exponent] = maths::frexp(a);
  const auto [y, y_exponent] = maths::frexp(b);
  const Value nearest = x / y;
  const Value is_too_large = product_excess(abs(nearest), abs(y), abs(x)) > 0;
  return truncated_ldexp(step_back(nearest, is_too_large), x_exponent - y_exponent);
}

}  // namespace

Value apply_rounded(Op op, Value a, Value b, Rounding rounding) {
  if (rounding == Rounding::to_nearest) return apply(op, a, b);
  const Unfused unfused(a);
  if (op == Op::fadd || op == Op::fsub) return truncated_sum(a, op == Op::fadd ? b : -b);
  // A double has the bits to tell which side of a float the exact result is on.
  if (a.type() == Type::f32) return truncated_float(apply(op, as_double(a), as_double(b)));
  return op == Op::fmul ? truncated_double_product(a, b) : truncated_double_quotient(a, b);
}

Value fma_rounded(Value a, Value b, Value c, Rounding rounding) {
  if (rounding == Rounding::to_nearest) return fma(a, b, c);
  const Unfused unfused(a);
  if (a.type() == Type::f64) return truncated_sum(truncated_double_product(a, b), c);
  return truncated_float(truncated_sum(as_double(a) * as_double(b), as_double(c)));
}

Value sqrt_rounded(Value x, Rounding rounding) {
  if (rounding == Rounding::to_nearest) return sqrt(x);
  const Unfused unfused(x);
  if (x.type() == Type::f32) return truncated_float(sqrt(as_double(x)));
  const auto [significand, exponent] = maths::frexp(x);
  const Value scaled = select(equal(exponent & 1, 0), significand, significand * 2);
  return step_back(sqrt(x), product_excess(sqrt(scaled), sqrt(scaled), scaled) > 0);
}

Value convert_rounded(Value x, Type type, Rounding rounding) {
  const bool truncates = rounding == Rounding::toward_zero;
  if (type != Type::i16) {
    return truncates && x.type() == Type::f64 && type == Type::f32 ? truncated_float(x) : x.convert(Op::fconvert, type);
  }
  if (x.type() == Type::f64) x = odd_float(x);
  const Value nearest = x.convert(Op::float_to_half, Type::i16);
  return truncates ? step_back(nearest, abs(nearest.convert(Op::half_to_float, Type::f32)) > abs(x)) : nearest;
}

Value integer_rounded(Value x, bool is_signed, Type type, Rounding rounding) {
  if (rounding == Rounding::to_nearest) return x.convert(is_signed ? Op::stof : Op::utof, type);
  const Value is_negative = is_signed ? signed_less(x, 0) : x.with(x.builder().boolean(false));
  const Value magnitude = select(is_negative, -x, x);
  const uint32_t precision = type == Type::f32 ? 24 : 53;
  const Value lost_bits = max(bit_width(x.type()) - magnitude.apply(Op::leading_zeros), precision) - precision;
  const Value exact = (magnitude >> lost_bits << lost_bits).convert(Op::utof, type);
  return select(is_negative, -exact, exact);
}

Value flush_denormal(Value x) {
  const uint64_t exponent_mask = x.type() == Type::i16   ? 0x7C00
                                 : x.type() == Type::f32 ? 0x7F80'0000
                                                         : uint64_t{0x7FF} << 52;
  const Value bits = x.as_integer();
  return select(equal(bits & exponent_mask, 0), bits & (uint64_t{1} << (bit_width(x.type()) - 1)), bits).as(x.type());
}

}  // namespace lanewise::cpu::lowering
