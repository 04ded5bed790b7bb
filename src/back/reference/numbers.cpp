#include "back/reference/numbers.h"

#include <algorithm>

#include "base/error.h"

namespace lanewise::reference {
namespace {

// An IEEE 754 binary format.
struct FloatFormat {
  int bits;
  int fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;

  int lowest_exponent() const { return 2 - (1 << (bits - fraction_bits - 2)); }
  Cell infinity() const { return low_bits(bits - 1) & ~low_bits(fraction_bits); }
  Cell flushed(Cell cell) const { return (cell & infinity()) == 0 ? cell & sign_bit(bits) : cell; }
};

constexpr FloatFormat binary16 = {16};
constexpr FloatFormat binary64 = {64};

double half_in(Cell cell) {
  constexpr int widening = binary64.fraction_bits - binary16.fraction_bits;
  const Cell magnitude = cell & low_bits(15);
  double number = 0;
  if (magnitude >= binary16.infinity()) {
    number = std::bit_cast<double>(binary64.infinity() | magnitude << widening);
  } else if (magnitude <= low_bits(binary16.fraction_bits)) {
    number = static_cast<double>(magnitude) * 0x1p-24;
  } else {
    number = std::bit_cast<double>(magnitude << widening) * 0x1p1008;  // the difference between the two biases
  }
  return magnitude != cell ? -number : number;
}

// Every step is exact, so the host's rounding mode has no say.
Cell narrowed(double number, FloatFormat format, Rounding rounding) {
  const bool is_negative = std::signbit(number);
  const Cell sign = is_negative ? sign_bit(format.bits) : 0;
  if (number == 0) return sign;
  if (std::isinf(number)) return sign | format.infinity();
  if (std::isnan(number)) {
    const Cell payload = std::bit_cast<Cell>(number) >> (binary64.fraction_bits - format.fraction_bits);
    return sign | format.infinity() | sign_bit(format.fraction_bits) | (payload & low_bits(format.fraction_bits));
  }

  const int exponent = std::max(std::ilogb(number), format.lowest_exponent());
  const double units = std::ldexp(std::fabs(number), format.fraction_bits - exponent);
  const auto whole = static_cast<Cell>(units);
  const double rest = units - static_cast<double>(whole);
  const bool is_nearest = rounding == Rounding::RTE;
  const bool is_outward = rounding == (is_negative ? Rounding::RTN : Rounding::RTP);
  const bool goes_up = is_nearest ? rest > 0.5 || (rest == 0.5 && whole % 2 == 1) : is_outward && rest > 0;

  // The leading one of a normal number carries into the exponent's field.
  const Cell magnitude = (static_cast<Cell>(exponent - format.lowest_exponent()) << format.fraction_bits) + whole;
  const Cell largest = is_nearest || is_outward ? format.infinity() : format.infinity() - 1;
  return sign | std::min(magnitude + goes_up, largest);
}

double power_of_two(uint32_t exponent) { return 2 * static_cast<double>(sign_bit(exponent)); }

}  // namespace

double any_number_in(Cell cell, const Value& type) {
  if (type.kind == spirv::ScalarKind::signed_integer) return static_cast<double>(signed_value(cell, type.bits));
  if (!type.is_float()) return static_cast<double>(cell);
  if (type.flushes_denormals) cell = FloatFormat{type.bits}.flushed(cell);
  return type.bits == 16 ? half_in(cell) : type.bits == 32 ? single_in(cell) : std::bit_cast<double>(cell);
}

Cell any_cell_for(double number, const Value& type, Rounding rounding) {
  switch (type.kind) {
    case spirv::ScalarKind::boolean: return number != 0;
    case spirv::ScalarKind::floating_point: {
      const FloatFormat format = {type.bits};
      const Cell cell = type.bits == 64 ? std::bit_cast<Cell>(number) : narrowed(number, format, rounding);
      return type.flushes_denormals ? format.flushed(cell) : cell;
    }
    case spirv::ScalarKind::signed_integer: {
      const double limit = power_of_two(type.bits) / 2;
      if (std::isnan(number)) return 0;
      if (number >= limit) return low_bits(type.bits - 1);
      return static_cast<Cell>(static_cast<int64_t>(std::max(number, -limit))) & low_bits(type.bits);
    }
    case spirv::ScalarKind::unsigned_integer:
    case spirv::ScalarKind::pointer:
      if (number >= power_of_two(type.bits)) return low_bits(type.bits);
      return number > 0 ? static_cast<Cell>(number) : 0;
  }
  LW_UNREACHABLE();
}

}  // namespace lanewise::reference
