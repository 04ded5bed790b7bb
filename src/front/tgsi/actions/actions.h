// The stock actions, which table.cpp gives to the opcodes. A function that returns an Emit makes one for a family.
#pragma once

#include "front/tgsi/emit/translator.h"

namespace lanewise::tgsi::actions {

using Function = Id(Translator& translator, const Call& a);

// arithmetic.cpp

Emit operation(spv::Op opcode);
Emit extended(GLSLstd450 instruction);
Emit comparison(spv::Op opcode);
// outer(inner(a, b), c) or outer(inner(a)), through the actions of those names.
Emit chain(std::string_view inner, std::string_view outer);
Emit dot(uint32_t components);
Emit pack(GLSLstd450 instruction, uint32_t components);
Emit unpack(GLSLstd450 instruction, uint32_t components);
Function move, convert, multiply, reciprocal, blend, clamp, round_half_up, select_if_negative, select_if_set;
Function homogeneous_dot, cross, cosine_and_sine, lighting, distance_vector, exponential_parts, logarithm_parts;
Function fraction_and_exponent;

// integers.cpp

Emit shift(spv::Op opcode);
Emit division(spv::Op opcode);
Emit high_product(spv::Op opcode);

// control.cpp

Function branch, loop, switch_cases, leave, next_turn, call, return_early;

// invocations.cpp

Emit interpolation(GLSLstd450 instruction);
Emit vote(spv::Op opcode);
Function kill, kill_if_negative, demote, is_helper, ballot, read_first, read_invocation, clock;

// memory.cpp

Emit atomic(spv::Op opcode);
Function load, store, resource_size, atomic_add_float, atomic_increment_wrap, atomic_decrement_wrap;
Function barrier, memory_barrier;

// textures.cpp

enum class Level : uint8_t { implicit, projected, biased, given, zero, gradients };
// With the level or bias in w, or else in the argument after the coordinates or the sampler.
Emit sample(Level level);
// With the reference in the argument after the sampler.
Emit sample_compare(Level level);
Emit fetch_texel(Level level);
Function gather, texture_size, sample_count, level_of_detail;

// Of a loaded image, at `level` if it has levels.
Id extents_of(Writer& build, Id image, const Target& target, Id level = Id::none);

}  // namespace lanewise::tgsi::actions
