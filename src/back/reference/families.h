// The families of instructions. Each function decodes the instruction at hand, or returns false if it is not its own.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "back/reference/decoder.h"

namespace lanewise::reference {

// Any instruction of a block but those that control_flow.cpp deals with. Refuses one that no family knows.
void decode_instruction(Decoder& decoder);

bool decode_composite(Decoder& decoder);
bool decode_integer(Decoder& decoder);
bool decode_float(Decoder& decoder);
bool decode_product(Decoder& decoder);
bool decode_pointer(Decoder& decoder);
bool decode_memory(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_subgroup(Decoder& decoder);
bool decode_reduction(Decoder& decoder);
bool decode_image(Decoder& decoder);

bool decode_glsl_integer(Decoder& decoder, GLSLstd450 number);
bool decode_glsl_float(Decoder& decoder, GLSLstd450 number);
bool decode_glsl_geometry(Decoder& decoder, GLSLstd450 number);
bool decode_glsl_packing(Decoder& decoder, GLSLstd450 number);

bool decode_amd_ballot(Decoder& decoder, uint32_t number);
bool decode_amd_cube(Decoder& decoder, uint32_t number);
bool decode_amd_integer_trinary(Decoder& decoder, uint32_t number);
bool decode_amd_float_trinary(Decoder& decoder, uint32_t number);

// What one family does for another.

void emit_bitcast(Decoder& decoder);
void emit_store(Decoder& decoder, spirv::Id pointer, const Value& value);
// Gives a Function or Private variable its initialiser, or else zero.
void emit_initialization(Decoder& decoder, const spirv::Instruction& variable);
// Refuses an instruction whose first operand is not the Subgroup scope.
void require_subgroup_scope(Decoder& decoder);

}  // namespace lanewise::reference
