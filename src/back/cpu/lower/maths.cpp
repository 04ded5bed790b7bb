// The polynomials are minimax fits for relative error, with their coefficients rounded to floats one at a time and the
// rest fitted again. Their stated errors are those of exact evaluation.
#include "back/cpu/lower/maths.h"

#include <cmath>
#include <numbers>
#include <span>

namespace lanewise::cpu::lowering::maths {
namespace {

using std::numbers::pi;
using Coefficients = std::span<const double>;  // from the lowest power

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Adding this to a float below 2^22 rounds it to an integer, and leaves that in the low bits.
constexpr double rounder = 0x1.8p23;

struct FloatFormat {
  explicit FloatFormat(Type type)
      : fraction_bits(type == Type::f32 ? 23 : 52),
        bias(type == Type::f32 ? 127 : 1023),
        integer(lane::integer_type(bit_width(type))),
        sign_bit(uint64_t{1} << (bit_width(type) - 1)) {}

  int fraction_bits;
  int bias;
  Type integer;
  uint64_t sign_bit;
};

Value polynomial(Value x, Coefficients coefficients) {
  Value sum = x.number(coefficients.back());
  for (size_t index = coefficients.size() - 1; index-- > 0;) sum = fma(sum, x, coefficients[index]);
  return sum;
}

// x + c0 x^3 + c1 x^5 + ..., in a form that keeps the sign of a zero.
Value odd_polynomial(Value x, Coefficients coefficients) {
  const Value square = x * x;
  return x * fma(polynomial(square, coefficients), square, 1);
}

Value clamp_keeping_nan(Value x, double low, double high) {
  x = select(x < low, low, x);
  return select(x > high, high, x);
}

// With twice the exponent's bias, which `scale` shares between two factors.
constexpr double exponent_rounder = rounder + 254;

// x * 2^n, where `rounded` is n + exponent_rounder. Two factors reach denormals and infinity.
Value scale(Value x, Value rounded) {
  const Value first = rounded.as_integer() >> 1 << 23;
  const Value second = (rounded.as_integer() << 23) - first;
  return x * first.as(Type::f32) * second.as(Type::f32);
}

// e^x * 2^doublings
Value scaled_exp(Value x, int doublings) {
  // e^r on [-ln(2)/2, ln(2)/2]: degree 5, error 9.2e-8.
  constexpr std::array coefficients = {1.0, 0.999999702, 0.499991506, 0.166676477, 0.0418978371, 0.00828971528};
  constexpr double ln2_high = 0x1.62e4p-1;  // short enough for its products to be exact
  x = clamp_keeping_nan(x, -105, 90);
  const Value rounded = fma(x, std::numbers::log2e, exponent_rounder + doublings);
  const Value n = rounded - (exponent_rounder + doublings);
  const Value r = fma(n, ln2_high - std::numbers::ln2, fma(n, -ln2_high, x));
  return scale(polynomial(r, coefficients), rounded);
}

// x = 2^exponent * (1 + f), with 1 + f in [sqrt(1/2), sqrt(2)). The logarithm is exponent * of_two + f * P(f).
Value logarithm(Value x, double of_two, Coefficients coefficients) {
  constexpr uint32_t sqrt_half_bits = 0x3F3504F3;
  const Value is_denormal = x < 0x1p-126;
  const Value bits = select(is_denormal, x * 0x1p23, x).as_integer() -
                     select(is_denormal, x.as_integer().bits(sqrt_half_bits + (23 << 23)), sqrt_half_bits);
  const Value exponent = signed_shift_right(bits, 23).convert(Op::stof, Type::f32);
  const Value f = ((bits & 0x7FFFFF) + sqrt_half_bits).as(Type::f32) - 1;
  const Value finite = fma(f, polynomial(f, coefficients), exponent * of_two);
  const Value not_positive = select(equal(x, 0), x.number(-infinity), not_a_number);
  return select(x > 0, select(x < infinity, finite, x), not_positive);
}

// log(1 + x) for x >= 0. The second term restores what the sum rounded away.
Value log1p(Value x) {
  const Value sum = x + 1;
  return log(sum) + select(sum < infinity, (x - (sum - 1)) / sum, 0);
}

// x - turns * pi
Value subtract_turns(Value x, Value turns, const Machine& machine) {
  if (machine.has_fma) {
    // With every part positive, a zero keeps its sign.
    for (const double part : {0x1.921fb4p+1, 0x1.4442dp-23, 0x1.84698ap-47}) x = fma(turns, -part, x);
    return x;
  }
  const auto wide = [](Value value) { return value.convert(Op::fconvert, Type::f64); };
  return (wide(x) - wide(turns) * pi).convert(Op::fconvert, Type::f32);
}

// sin(r), negated if the integer in `rounded` is odd.
Value signed_sine(Value r, Value rounded) {
  // On [-1.6, 1.6], which allows for a misrounded number of turns: degree 9, error 7.5e-9.
  constexpr std::array coefficients = {-0.166666582, 0.00833303016, -0.000198068417, 2.59946614e-06};
  const Value sine = clamp_keeping_nan(odd_polynomial(r, coefficients), -1, 1);
  return (sine.as_integer() ^ rounded.as_integer() << 31).as(Type::f32);
}

// The angle of (x, y), for x, y >= 0.
Value first_quadrant_angle(Value y, Value x) {
  // atan on [0, 1]: degree 15, error 1.1e-7.
  constexpr std::array coefficients = {-0.333323926, 0.199742287,  -0.140414074,  0.0996868163,
                                       -0.06020597,  0.0247360021, -0.00482305884};
  const Value is_steep = y > x;
  const Value ratio = select(is_steep, x, y) / select(is_steep, y, x);
  // Two zeros give 0, and two infinities the diagonal.
  const Value angle = odd_polynomial(select(equal(x, y), select(equal(x, 0), x, 1), ratio), coefficients);
  return select(is_steep, pi / 2 - angle, angle);
}

Value other_leg(Value x) { return sqrt((1 - x) * (1 + x)); }

// Past this, the inverse hyperbolic sine and cosine are log(2x) to the last bit, and squares could overflow.
constexpr double hyperbolic_asymptote = 0x1p13;

// log1p(near) or log(2x).
Value inverse_hyperbolic(Value x, Value near) {
  const Value is_far = x > hyperbolic_asymptote;
  return log1p(select(is_far, x - 1, near)) + select(is_far, x.number(std::numbers::ln2), 0);
}

Value power_of_two(Value exponent, Type type) {
  const FloatFormat format(type);
  return ((exponent + format.bias).resize(format.integer) << format.fraction_bits).as(type);
}

}  // namespace

Value exp2(Value x) {
  // On [-1/2, 1/2]: degree 5, error 9.3e-8.
  constexpr std::array coefficients = {1.0, 0.693147004, 0.240222469, 0.0555071123, 0.00967129413, 0.0013269406};
  const Unfused unfused(x);
  x = clamp_keeping_nan(x, -151, 129);
  const Value rounded = x + exponent_rounder;
  return scale(polynomial(x - (rounded - exponent_rounder), coefficients), rounded);
}

Value exp(Value x) {
  const Unfused unfused(x);
  return scaled_exp(x, 0);
}

Value log2(Value x) {
  // log2(1 + f) on [-0.293, 0.415]: degree 9, error 2.8e-8.
  constexpr std::array coefficients = {1.44269502,   -0.721347392, 0.48090896,   -0.360700577, 0.287953496,
                                       -0.239014849, 0.21548076,   -0.206787497, 0.125843495};
  const Unfused unfused(x);
  return logarithm(x, 1, coefficients);
}

Value log(Value x) {
  // log(1 + f) on [-0.293, 0.415]: degree 9, error 3.0e-8.
  constexpr std::array coefficients = {1.0,          -0.499999911, 0.333339453,  -0.250017762, 0.199622393,
                                       -0.165703118, 0.149163529,  -0.143077418, 0.0873883218};
  const Unfused unfused(x);
  return logarithm(x, std::numbers::ln2, coefficients);
}

Value pow(Value x, Value y) {
  const Unfused unfused(x);
  const auto is_power = [&](double power) { return y.node() == y.number(power).node(); };
  if (is_power(1)) return x;
  if (is_power(2)) return x * x;
  if (is_power(3)) return x * x * x;
  if (is_power(4)) return (x * x) * (x * x);
  return exp2(y * log2(x));
}

Value sin(Value x, const Machine& machine) {
  const Unfused unfused(x);
  const Value rounded = fma(x, 1 / pi, rounder);
  return signed_sine(subtract_turns(x, rounded - rounder, machine), rounded);
}

Value cos(Value x, const Machine& machine) {
  const Unfused unfused(x);
  const Value rounded = fma(x, 1 / pi, 0.5) + rounder;
  return signed_sine(subtract_turns(x, rounded - rounder - 0.5, machine), rounded);
}

Value tan(Value x, const Machine& machine) { return sin(x, machine) / cos(x, machine); }

Value asin(Value x) {
  const Unfused unfused(x);
  return with_sign_of(first_quadrant_angle(abs(x), other_leg(x)), x);
}

Value acos(Value x) {
  const Unfused unfused(x);
  return atan2(other_leg(x), x);
}

Value atan(Value x) { return atan2(x, x.number(1)); }

Value atan2(Value y, Value x) {
  const Unfused unfused(x);
  const Value angle = first_quadrant_angle(abs(y), abs(x));
  return with_sign_of(select(signed_less(x.as_integer(), 0), pi - angle, angle), y);
}

Value sinh(Value x) {
  // On [-1, 1]: degree 7, error 2.4e-8.
  constexpr std::array coefficients = {0.166667163, 0.00833027065, 0.000203733405};
  const Unfused unfused(x);
  const Value half = scaled_exp(abs(x), -1);
  return select(abs(x) < 1, odd_polynomial(x, coefficients), with_sign_of(half - 0.25 / half, x));
}

Value cosh(Value x) {
  const Unfused unfused(x);
  const Value half = scaled_exp(abs(x), -1);
  return half + 0.25 / half;
}

Value tanh(Value x) {
  // On [-0.55, 0.55]: degree 9, error 3.7e-8.
  constexpr std::array coefficients = {-0.333329469, 0.133207291, -0.0526720136, 0.0164378919};
  const Unfused unfused(x);
  const Value far = 1 - 2 / (exp(abs(x) * 2) + 1);
  return select(abs(x) < 0.55, odd_polynomial(x, coefficients), with_sign_of(far, x));
}

Value asinh(Value x) {
  const Unfused unfused(x);
  const Value square = x * x;
  return with_sign_of(inverse_hyperbolic(abs(x), abs(x) + square / (1 + sqrt(1 + square))), x);
}

Value acosh(Value x) {
  const Unfused unfused(x);
  const Value above = select(x < 1, not_a_number, x - 1);
  return inverse_hyperbolic(x, above + sqrt(above * (above + 2)));
}

Value atanh(Value x) {
  const Unfused unfused(x);
  const Value size = select(abs(x) > 1, not_a_number, abs(x));
  return with_sign_of(log1p(size * 2 / (1 - size)) * 0.5, x);
}

Value with_sign_of(Value magnitude, Value sign) {
  return (magnitude.as_integer() | (sign.as_integer() & FloatFormat(sign.type()).sign_bit)).as(magnitude.type());
}

// Three factors span every exponent that matters. The largest comes last, so only it can round.
Value ldexp(Value x, Value exponent) {
  const Unfused unfused(x);
  const int limit = FloatFormat(x.type()).bias - 1;
  const Value last = signed_clamp(exponent, -limit, limit);
  const Value second = signed_clamp(exponent - last, -limit, limit);
  const Value first = signed_clamp(exponent - last - second, -limit, limit);
  for (const Value step : {first, second, last}) x = x * power_of_two(step, x.type());
  return x;
}

Split frexp(Value x) {
  const Unfused unfused(x);
  const FloatFormat format(x.type());
  const Value is_denormal = abs(x) < std::ldexp(1.0, 1 - format.bias);
  const Value normal = select(is_denormal, x * std::ldexp(1.0, format.fraction_bits), x);
  const Value field = (abs(normal).as_integer() >> format.fraction_bits).resize(Type::i32);
  const Value exponent = field - select(is_denormal, field.number(format.fraction_bits), 0) - (format.bias - 1);

  const uint64_t kept = format.sign_bit | ((uint64_t{1} << format.fraction_bits) - 1);
  const Value significand = ((normal.as_integer() & kept) | x.number(0.5).as_integer()).as(x.type());
  const Value is_ordinary = (abs(x) > 0) & (abs(x) < infinity);
  return {select(is_ordinary, significand, x), select(is_ordinary, exponent, 0)};
}

}  // namespace lanewise::cpu::lowering::maths
