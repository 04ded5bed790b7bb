// Words, and numbers of any width up to 64 held in the low bits of a uint64_t.
#pragma once

#include <limits>

#include <lanewise/spirv/instruction.h>

namespace lanewise::spirv {

constexpr uint32_t header_words = 5;
constexpr uint32_t max_instruction_words = 0xFFFF;

constexpr uint32_t number_of(Id id) { return static_cast<uint32_t>(id); }

constexpr uint64_t truncate(uint64_t bits, uint32_t width) {
  return width >= 64 ? bits : bits & ((uint64_t{1} << width) - 1);
}

constexpr int64_t sign_extend(uint64_t bits, uint32_t width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

constexpr uint64_t saturating_add(uint64_t a, uint64_t b) {
  return a + b < a ? std::numeric_limits<uint64_t>::max() : a + b;
}

constexpr uint64_t saturating_multiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<uint64_t>::max() : product;
}

// A literal of one or two words.
constexpr uint64_t literal_bits(std::span<const uint32_t> words) {
  return words.size() > 1 ? words[0] | uint64_t{words[1]} << 32 : words[0];
}

inline bool is_number_type(const Instruction& type) {
  return type.opcode() == spv::Op::OpTypeInt || type.opcode() == spv::Op::OpTypeFloat;
}

inline bool is_signed_type(const Instruction& type) {
  return type.opcode() == spv::Op::OpTypeInt && type.operand(1) != 0;
}

// Of a scalar type; 1 for a boolean.
inline uint32_t width_of(const Instruction& type) { return is_number_type(type) ? type.operand(0) : 1; }

}  // namespace lanewise::spirv
