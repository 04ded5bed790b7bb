// Arithmetic in either rounding mode, and flushing denormals.
//
// The CPU always rounds to nearest and keeps denormals, since each width has a mode of its own and the thread may be
// the caller's. To round toward zero, an operation finds out whether the nearest result is too large, and steps back.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// Of f32 or f64. `op` is fadd, fsub, fmul or fdiv.
Value apply_rounded(Op op, Value a, Value b, Rounding rounding);
Value fma_rounded(Value a, Value b, Value c, Rounding rounding);
Value sqrt_rounded(Value x, Rounding rounding);

// From f32 or f64 to either, or to a half as an i16.
Value convert_rounded(Value x, Type type, Rounding rounding);
// From i32 or i64 to f32 or f64.
Value integer_rounded(Value x, bool is_signed, Type type, Rounding rounding);

// Of a half as an i16, an f32 or an f64. It keeps the sign.
Value flush_denormal(Value x);

}  // namespace lanewise::cpu::lowering
