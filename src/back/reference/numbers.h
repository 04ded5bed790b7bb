// Cells as numbers.
#pragma once

#include <bit>
#include <cfenv>
#include <cmath>

#include "back/reference/program.h"

namespace lanewise::reference {

using Rounding = spv::FPRoundingMode;

constexpr Cell low_bits(uint64_t count) { return count >= 64 ? ~Cell{0} : (Cell{1} << count) - 1; }
constexpr Cell sign_bit(uint32_t bits) { return Cell{1} << (bits - 1); }
constexpr int64_t signed_value(Cell cell, uint32_t bits) {
  return static_cast<int64_t>((cell ^ sign_bit(bits)) - sign_bit(bits));
}

inline float single_in(Cell cell) { return std::bit_cast<float>(static_cast<uint32_t>(cell)); }
inline Cell cell_of(float value) { return std::bit_cast<uint32_t>(value); }
inline Cell cell_of(bool value) { return value; }

// Any scalar. It is exact, except for an integer of more than 53 bits.
double any_number_in(Cell cell, const Value& type);
// A float is rounded once. An integer is rounded toward zero and clamped, and is 0 for a NaN.
Cell any_cell_for(double number, const Value& type, Rounding rounding);

inline bool is_plain_single(const Value& type) { return type.is_float() && type.bits == 32 && !type.flushes_denormals; }

inline double number_in(Cell cell, const Value& type) {
  return is_plain_single(type) ? single_in(cell) : any_number_in(cell, type);
}
inline Cell cell_for(double number, const Value& type, Rounding rounding = Rounding::RTE) {
  const bool is_usual = is_plain_single(type) && rounding == Rounding::RTE;
  return is_usual ? cell_of(static_cast<float>(number)) : any_cell_for(number, type, rounding);
}

// To the precision of an operation's result.
inline double rounded(double number, const Operation& op) {
  return number_in(cell_for(number, op.result, op.rounding), op.result);
}

constexpr Value half_type = {.bits = 16, .kind = spirv::ScalarKind::floating_point};
constexpr Value single_type = {.bits = 32, .kind = spirv::ScalarKind::floating_point};

// A NaN loses to a number, and -0 is less than +0.
template <typename T>
T lesser(T a, T b) {
  return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a;
}
template <typename T>
T greater(T a, T b) {
  return std::isnan(a) || b > a || (b == a && std::signbit(a)) ? b : a;
}

// Makes the host's doubles round as an operation does. Rounding twice in one direction is the same as rounding once, so
// a narrower result that is worked out in doubles is still right. To nearest, that holds for + - * / and square roots.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding) : is_directed_(rounding != Rounding::RTE) {
    if (!is_directed_) return;
    std::fesetround(rounding == Rounding::RTZ ? FE_TOWARDZERO : rounding == Rounding::RTP ? FE_UPWARD : FE_DOWNWARD);
  }
  ~RoundingScope() {
    if (is_directed_) std::fesetround(FE_TONEAREST);
  }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  bool is_directed_;
};

}  // namespace lanewise::reference
