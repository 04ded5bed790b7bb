// Integers and booleans. Where SPIR-V leaves a result undefined, a division by zero gives zero and a shift takes its
// count modulo the width.
#include <algorithm>

#include <spirv/unified1/AMD_shader_trinary_minmax.h>

#include "back/reference/componentwise.h"
#include "back/reference/families.h"

namespace lanewise::reference {
namespace {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

// The host would trap on the lowest number divided by -1.
Cell signed_quotient(Integer a, Integer b) { return b.u == 0 ? 0 : b.s() == -1 ? -a.u : a.s() / b.s(); }
int64_t signed_remainder(Integer a, Integer b) { return b.u == 0 || b.s() == -1 ? 0 : a.s() % b.s(); }

int64_t signed_modulus(Integer a, Integer b) {
  const int64_t remainder = signed_remainder(a, b);
  return remainder != 0 && (remainder < 0) != (b.s() < 0) ? remainder + b.s() : remainder;
}

uint32_t shift_count(Integer a, Integer count) { return count.u & (a.bits - 1); }

Cell bit_field(Integer base, Integer offset, Integer count) {
  return offset.u < 64 ? base.u >> offset.u & low_bits(count.u) : 0;
}

Cell with_bit_field(Integer base, Integer field, Integer offset, Integer count) {
  if (offset.u >= 64) return base.u;
  return (base.u & ~(low_bits(count.u) << offset.u)) | (field.u & low_bits(count.u)) << offset.u;
}

Cell reversed_bits(Integer a) {
  Cell reversed = 0;
  for (uint32_t bit = 0; bit < a.bits; ++bit) reversed = reversed << 1 | (a.u >> bit & 1);
  return reversed;
}

int64_t highest_bit(Cell bits) { return 63 - std::countl_zero(bits); }

template <typename T>
T median(T a, T b, T c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

struct DotProduct {
  bool is_first_signed = false;
  bool is_second_signed = false;
  bool accumulates = false;
};

void integer_dot(Context& context, const Operation& op, const DotProduct& dot) {
  const auto widened = [](Cell cell, uint32_t bits, bool is_signed) {
    return static_cast<UnsignedWide>(is_signed ? Wide{signed_value(cell, bits)} : Wide{cell});
  };
  const bool is_packed = op.operands[0].count == 1;
  const uint32_t bits = op.result.bits;
  for (const uint32_t lane : context.lanes()) {
    const auto component = [&](const Value& vector, uint32_t index, bool is_signed) {
      if (is_packed) return widened(context.row(vector)[lane] >> 8 * index & 0xFF, 8, is_signed);
      return widened(context.row(vector, index)[lane], vector.bits, is_signed);
    };
    UnsignedWide sum = 0;
    for (uint32_t index = 0; index < (is_packed ? 4 : op.operands[0].count); ++index) {
      sum += component(op.operands[0], index, dot.is_first_signed) *
             component(op.operands[1], index, dot.is_second_signed);
    }
    if (dot.accumulates) {
      sum += widened(context.row(op.operands[2])[lane], bits, dot.is_first_signed);
      const Wide largest = low_bits(bits - 1);
      sum = dot.is_first_signed ? static_cast<UnsignedWide>(std::clamp(static_cast<Wide>(sum), -largest - 1, largest))
                                : std::min<UnsignedWide>(sum, low_bits(bits));
    }
    context.row(op.result)[lane] = static_cast<Cell>(sum) & low_bits(bits);
  }
}

bool emit_dot_product(Decoder& decoder, DotProduct dot) {
  const Operation& op = decoder.emit_with<integer_dot>(
      dot, decoder.result(),
      {decoder.argument(0), decoder.argument(1), dot.accumulates ? decoder.argument(2) : Value()});
  decoder.require(op.result.count == 1 && op.operands[0].count == op.operands[1].count &&
                  op.operands[2].count == (dot.accumulates ? 1 : 0));
  return true;
}

template <typename Low, typename High>
bool emit_pair(Decoder& decoder, Low low, High high) {
  return emit_integer_rule(decoder, member_of_pair(decoder, 0), low) &&
         emit_integer_rule(decoder, member_of_pair(decoder, 1), high);
}

}  // namespace

bool decode_integer(Decoder& decoder) {
  using enum spv::Op;
  using I = Integer;
  const auto rule = [&](auto each) { return emit_integer_rule(decoder, each); };
  const auto add = [](I a, I b) { return a.u + b.u; };
  const auto subtract = [](I a, I b) { return a.u - b.u; };
  const auto multiply = [](I a, I b) { return a.u * b.u; };
  const auto is_below = [](I a, I b) { return a.u < b.u; };
  switch (decoder.opcode()) {
    case OpIAdd: return rule(add);
    case OpISub: return rule(subtract);
    case OpIMul: return rule(multiply);
    case OpSNegate: return rule([](I a) { return -a.u; });
    case OpUDiv: return rule([](I a, I b) { return b.u == 0 ? 0 : a.u / b.u; });
    case OpUMod: return rule([](I a, I b) { return b.u == 0 ? 0 : a.u % b.u; });
    case OpSDiv: return rule([](I a, I b) { return signed_quotient(a, b); });
    case OpSRem: return rule([](I a, I b) { return signed_remainder(a, b); });
    case OpSMod: return rule([](I a, I b) { return signed_modulus(a, b); });

    case OpIAddCarry: return emit_pair(decoder, add, [](I a, I b) { return b.u > low_bits(a.bits) - a.u; });
    case OpISubBorrow: return emit_pair(decoder, subtract, is_below);
    case OpUMulExtended:
      return emit_pair(decoder, multiply, [](I a, I b) { return UnsignedWide{a.u} * b.u >> a.bits; });
    case OpSMulExtended: return emit_pair(decoder, multiply, [](I a, I b) { return Wide{a.s()} * b.s() >> a.bits; });
    case OpSDot: return emit_dot_product(decoder, {true, true, false});
    case OpUDot: return emit_dot_product(decoder, {false, false, false});
    case OpSUDot: return emit_dot_product(decoder, {true, false, false});
    case OpSDotAccSat: return emit_dot_product(decoder, {true, true, true});
    case OpUDotAccSat: return emit_dot_product(decoder, {false, false, true});
    case OpSUDotAccSat: return emit_dot_product(decoder, {true, false, true});

    case OpShiftLeftLogical: return rule([](I a, I b) { return a.u << shift_count(a, b); });
    case OpShiftRightLogical: return rule([](I a, I b) { return a.u >> shift_count(a, b); });
    case OpShiftRightArithmetic: return rule([](I a, I b) { return a.s() >> shift_count(a, b); });
    case OpLogicalAnd:
    case OpBitwiseAnd: return rule([](I a, I b) { return a.u & b.u; });
    case OpLogicalOr:
    case OpBitwiseOr: return rule([](I a, I b) { return a.u | b.u; });
    case OpBitwiseXor: return rule([](I a, I b) { return a.u ^ b.u; });
    case OpLogicalNot:
    case OpNot: return rule([](I a) { return ~a.u; });
    case OpBitCount: return rule([](I a) { return std::popcount(a.u); });
    case OpBitReverse: return rule([](I a) { return reversed_bits(a); });
    case OpBitFieldInsert: return rule([](I a, I b, I c, I d) { return with_bit_field(a, b, c, d); });
    case OpBitFieldUExtract: return rule([](I a, I b, I c) { return bit_field(a, b, c); });
    case OpBitFieldSExtract:
      return rule(
          [](I a, I b, I c) { return c.u == 0 ? 0 : signed_value(bit_field(a, b, c), std::min<Cell>(c.u, 64)); });

    case OpLogicalEqual:
    case OpPtrEqual:
    case OpIEqual: return rule([](I a, I b) { return a.u == b.u; });
    case OpLogicalNotEqual:
    case OpPtrNotEqual:
    case OpINotEqual: return rule([](I a, I b) { return a.u != b.u; });
    case OpULessThan: return rule(is_below);
    case OpULessThanEqual: return rule([](I a, I b) { return a.u <= b.u; });
    case OpUGreaterThan: return rule([](I a, I b) { return a.u > b.u; });
    case OpUGreaterThanEqual: return rule([](I a, I b) { return a.u >= b.u; });
    case OpSLessThan: return rule([](I a, I b) { return a.s() < b.s(); });
    case OpSLessThanEqual: return rule([](I a, I b) { return a.s() <= b.s(); });
    case OpSGreaterThan: return rule([](I a, I b) { return a.s() > b.s(); });
    case OpSGreaterThanEqual: return rule([](I a, I b) { return a.s() >= b.s(); });

    case OpConvertPtrToU:
    case OpConvertUToPtr:
    case OpUConvert: return rule([](I a) { return a.u; });
    case OpSConvert: return rule([](I a) { return a.s(); });
    case OpSelect: return rule([](I a, I b, I c) { return a.u != 0 ? b.u : c.u; });
    default: return false;
  }
}

bool decode_glsl_integer(Decoder& decoder, GLSLstd450 number) {
  using I = Integer;
  const auto rule = [&](auto each) { return emit_integer_rule(decoder, each); };
  switch (number) {
    case GLSLstd450SAbs: return rule([](I a) { return a.s() < 0 ? -a.u : a.u; });
    case GLSLstd450SSign: return rule([](I a) { return (a.s() > 0) - (a.s() < 0); });
    case GLSLstd450UMin: return rule([](I a, I b) { return std::min(a.u, b.u); });
    case GLSLstd450UMax: return rule([](I a, I b) { return std::max(a.u, b.u); });
    case GLSLstd450SMin: return rule([](I a, I b) { return std::min(a.s(), b.s()); });
    case GLSLstd450SMax: return rule([](I a, I b) { return std::max(a.s(), b.s()); });
    case GLSLstd450UClamp: return rule([](I a, I b, I c) { return std::min(std::max(a.u, b.u), c.u); });
    case GLSLstd450SClamp: return rule([](I a, I b, I c) { return std::min(std::max(a.s(), b.s()), c.s()); });
    case GLSLstd450FindILsb: return rule([](I a) { return highest_bit(a.u & -a.u); });
    case GLSLstd450FindUMsb: return rule([](I a) { return highest_bit(a.u); });
    case GLSLstd450FindSMsb: return rule([](I a) { return highest_bit(a.s() < 0 ? ~a.s() : a.s()); });
    default: return false;
  }
}

bool decode_amd_integer_trinary(Decoder& decoder, uint32_t number) {
  using I = Integer;
  const auto rule = [&](auto each) { return emit_integer_rule(decoder, each); };
  switch (number) {
    case AMD_shader_trinary_minmaxUMin3AMD: return rule([](I a, I b, I c) { return std::min({a.u, b.u, c.u}); });
    case AMD_shader_trinary_minmaxUMax3AMD: return rule([](I a, I b, I c) { return std::max({a.u, b.u, c.u}); });
    case AMD_shader_trinary_minmaxUMid3AMD: return rule([](I a, I b, I c) { return median(a.u, b.u, c.u); });
    case AMD_shader_trinary_minmaxSMin3AMD: return rule([](I a, I b, I c) { return std::min({a.s(), b.s(), c.s()}); });
    case AMD_shader_trinary_minmaxSMax3AMD: return rule([](I a, I b, I c) { return std::max({a.s(), b.s(), c.s()}); });
    case AMD_shader_trinary_minmaxSMid3AMD: return rule([](I a, I b, I c) { return median(a.s(), b.s(), c.s()); });
    default: return false;
  }
}

}  // namespace lanewise::reference
