// Elementary functions as short branch-free formulas, within Vulkan's bounds and right at zeros, infinities and NaN.
// They take and give f32 unless they say otherwise.
#pragma once

#include <limits>

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

constexpr double infinity = std::numeric_limits<double>::infinity();

// While one lives, multiplies and adds round as they are written.
class Unfused {
 public:
  explicit Unfused(Value any) : build_(any.builder()), was_allowed_(build_.allow_fusing(false)) {}
  Unfused(const Unfused&) = delete;
  ~Unfused() { build_.allow_fusing(was_allowed_); }

 private:
  lane::Builder& build_;
  bool was_allowed_;
};

namespace maths {

Value exp2(Value x);
Value exp(Value x);
Value log2(Value x);
Value log(Value x);
Value pow(Value x, Value y);

Value sin(Value x, const Machine& machine);
Value cos(Value x, const Machine& machine);
Value tan(Value x, const Machine& machine);
Value asin(Value x);
Value acos(Value x);
Value atan(Value x);
Value atan2(Value y, Value x);

Value sinh(Value x);
Value cosh(Value x);
Value tanh(Value x);
Value asinh(Value x);
Value acosh(Value x);
Value atanh(Value x);

// These take an f64 too. Exponents are i32.
Value with_sign_of(Value magnitude, Value sign);  // the magnitude's own sign bit must be clear
Value ldexp(Value x, Value exponent);
struct Split {
  Value significand;
  Value exponent;
};
Split frexp(Value x);

}  // namespace maths
}  // namespace lanewise::cpu::lowering
