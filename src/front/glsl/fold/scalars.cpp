#include "front/glsl/fold/scalars.h"

#include <cmath>

#include "base/half.h"
#include "spirv/bits.h"

namespace lanewise::glsl {
namespace {

template <typename Number>
uint64_t compare(Operator op, Number a, Number b) {
  switch (op) {
    case Operator::less: return a < b;
    case Operator::less_equal: return a <= b;
    case Operator::greater: return a > b;
    case Operator::greater_equal: return a >= b;
    case Operator::equal: return a == b;
    default: return a != b;
  }
}

double apply_to_reals(Operator op, double a, double b) {
  switch (op) {
    case Operator::negate: return -a;
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    default: return a / b;
  }
}

// The remainder has the sign of the divisor, as it has at run time.
uint64_t divide(Operator op, Scalar scalar, uint64_t a, uint64_t b) {
  const bool wants_quotient = op == Operator::divide;
  if (b == 0) return 0;
  if (!is_signed(scalar)) return wants_quotient ? a / b : a % b;
  if (b == ~uint64_t{0}) return wants_quotient ? 0 - a : 0;
  const auto x = static_cast<int64_t>(a);
  const auto y = static_cast<int64_t>(b);
  return wants_quotient ? x / y : x % y + (x % y != 0 && (x < 0) != (y < 0) ? y : 0);
}

uint64_t apply_to_integers(Operator op, Scalar scalar, uint64_t a, uint64_t b) {
  switch (op) {
    case Operator::negate: return 0 - a;
    case Operator::logical_not: return a ^ 1;
    case Operator::complement: return ~a;
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide:
    case Operator::modulo: return divide(op, scalar, a, b);
    case Operator::shift_left: return a << b % bits_of(scalar);
    case Operator::shift_right:
      return is_signed(scalar) ? static_cast<int64_t>(a) >> b % bits_of(scalar) : a >> b % bits_of(scalar);
    case Operator::bit_and:
    case Operator::logical_and: return a & b;
    case Operator::bit_or:
    case Operator::logical_or: return a | b;
    default: return a ^ b;
  }
}

uint64_t saturated(double value, Scalar to) {
  const int magnitude_bits = static_cast<int>(bits_of(to)) - (is_signed(to) ? 1 : 0);
  const uint64_t greatest = ~uint64_t{0} >> (64 - magnitude_bits);
  if (std::isnan(value)) return 0;
  if (value >= std::ldexp(1.0, magnitude_bits)) return greatest;
  if (value >= 0) return static_cast<uint64_t>(value);
  return !is_signed(to) ? 0 : value <= -std::ldexp(1.0, magnitude_bits) ? ~greatest : static_cast<int64_t>(value);
}

}  // namespace

uint64_t from_real(Scalar scalar, double value) {
  if (scalar == Scalar::f16) value = float_from_half(half_from_double(value));
  return std::bit_cast<uint64_t>(scalar == Scalar::f32 ? double{static_cast<float>(value)} : value);
}

uint64_t from_integer(Scalar scalar, uint64_t value) {
  return is_signed(scalar) ? spirv::sign_extend(value, bits_of(scalar)) : spirv::truncate(value, bits_of(scalar));
}

uint64_t convert_scalar(uint64_t value, Scalar from, Scalar to) {
  if (to == Scalar::boolean) return is_float(from) ? as_real(value) != 0 : value != 0;
  if (is_float(from)) return is_float(to) ? from_real(to, as_real(value)) : saturated(as_real(value), to);
  if (!is_float(to)) return from_integer(to, value);
  // By way of a double, a long integer would be rounded twice.
  const auto rounded = [&](auto whole) {
    return to == Scalar::f32 ? static_cast<float>(whole) : static_cast<double>(whole);
  };
  return from_real(to, is_signed(from) ? rounded(static_cast<int64_t>(value)) : rounded(value));
}

uint64_t to_bits(Scalar scalar, uint64_t value) {
  if (scalar == Scalar::f16) return half_from_double(as_real(value));
  if (scalar == Scalar::f32) return std::bit_cast<uint32_t>(static_cast<float>(as_real(value)));
  return spirv::truncate(value, bits_of(scalar));
}

uint64_t from_bits(Scalar scalar, uint64_t bits) {
  if (scalar == Scalar::f16) return from_real(scalar, float_from_half(bits));
  if (scalar == Scalar::f32) return from_real(scalar, std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return from_integer(scalar, bits);
}

uint64_t apply(Operator op, Scalar scalar, uint64_t a, uint64_t b) {
  if (op >= Operator::less && op <= Operator::not_equal) {
    if (is_float(scalar)) return compare(op, as_real(a), as_real(b));
    return is_signed(scalar) ? compare<int64_t>(op, a, b) : compare(op, a, b);
  }
  if (is_float(scalar)) return from_real(scalar, apply_to_reals(op, as_real(a), as_real(b)));
  return from_integer(scalar, apply_to_integers(op, scalar, a, b));
}

}  // namespace lanewise::glsl
