// Numbers in fewer bits, and several numbers in one.
#pragma once

#include "back/cpu/lower/context.h"

namespace lanewise::cpu::lowering {

// The same bits, lowest first, as values of another type.
Values regroup_bits(const Values& values, Type type);

// Between an f32 and a fixed-point number in the low bits of an i32, whose other bits are zero.
Value to_unorm(Value x, uint32_t bits);
Value to_snorm(Value x, uint32_t bits);
Value from_unorm(Value field, uint32_t bits);
Value from_snorm(Value field, uint32_t bits);

Value sign_extend_field(Value field, uint32_t bits);

}  // namespace lanewise::cpu::lowering
