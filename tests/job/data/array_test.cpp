#include "job/data/array.h"

#include <bit>
#include <cmath>

#include <gtest/gtest.h>

namespace lanewise::job {
namespace {

using spirv::ScalarKind;
using spirv::ScalarType;

constexpr ScalarType int8 = {ScalarKind::signed_integer, 8};
constexpr ScalarType int64 = {ScalarKind::signed_integer, 64};
constexpr ScalarType uint64 = {ScalarKind::unsigned_integer, 64};
constexpr ScalarType half = {ScalarKind::floating_point, 16};
constexpr ScalarType real = {ScalarKind::floating_point, 64};

std::optional<uint64_t> converted(ScalarType from, uint64_t bits, ScalarType to) {
  Array array = make_array(from, {1});
  array.set_bits_at(0, bits);
  const Result<uint64_t> value = value_as(to, array, 0);
  return value ? std::optional(*value) : std::nullopt;
}

std::optional<uint64_t> converted(double value, ScalarType to) {
  return converted(real, std::bit_cast<uint64_t>(value), to);
}

TEST(ValueAs, KeepsAnIntegerExactlyOrRefusesIt) {
  EXPECT_EQ(converted(int8, 0x80, int64), static_cast<uint64_t>(-128));
  EXPECT_EQ(converted(int64, -128, int8), 0x80U);
  EXPECT_EQ(converted(uint64, INT64_MAX, int64), uint64_t{INT64_MAX});
  EXPECT_EQ(converted(int64, 128, int8), std::nullopt);
  EXPECT_EQ(converted(int64, -1, uint64), std::nullopt);
  EXPECT_EQ(converted(uint64, UINT64_MAX, int64), std::nullopt);
}

TEST(ValueAs, TakesOnlyAWholeFloatAsAnInteger) {
  EXPECT_EQ(converted(-3.0, int8), 0xFDU);
  EXPECT_EQ(converted(0x1p63, uint64), uint64_t{1} << 63);
  for (const double value : {0.5, -1.0, 0x1p64, 1e300, HUGE_VAL, std::nan("")}) {
    EXPECT_EQ(converted(value, uint64), std::nullopt) << value;
  }
}

TEST(ValueAs, RoundsAFloatButDoesNotOverflowIt) {
  EXPECT_EQ(converted(1.0001, half), 0x3C00U);
  EXPECT_EQ(converted(-HUGE_VAL, half), 0xFC00U);
  EXPECT_EQ(converted(65520.0, half), std::nullopt);
}

}  // namespace
}  // namespace lanewise::job
