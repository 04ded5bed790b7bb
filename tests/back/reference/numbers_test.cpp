// The device's own rounding, against the host's.
#include "back/reference/numbers.h"

#include <random>

#include <gtest/gtest.h>

#include "base/half.h"

namespace lanewise::test {
namespace {

using reference::Rounding;

TEST(Numbers, EveryHalfAndEveryTieConvertsAsOnTheHost) {
  for (uint16_t bits = 0; bits < 0x7C00; ++bits) {
    const double number = reference::number_in(bits, reference::half_type);
    ASSERT_EQ(number, float_from_half(bits));
    ASSERT_EQ(reference::cell_for(-number, reference::half_type), bits | 0x8000U);
    const double tie = bits == 0x7BFF ? 65520 : (number + float_from_half(bits + 1)) / 2;
    for (const double near : {std::nextafter(tie, 0.0), tie, std::nextafter(tie, 1e9)}) {
      ASSERT_EQ(reference::cell_for(near, reference::half_type), half_from_double(near)) << near;
    }
  }
}

TEST(Numbers, NarrowsInEachDirectionAsTheHostDoes) {
  std::mt19937_64 random(1);
  for (const Rounding rounding : {Rounding::RTE, Rounding::RTZ, Rounding::RTP, Rounding::RTN}) {
    for (int trial = 0; trial < 5000; ++trial) {
      const auto significand = static_cast<double>(static_cast<int64_t>(random()));
      const volatile double number = std::ldexp(significand, static_cast<int>(random() % 300) - 220);
      const reference::RoundingScope scope(rounding);
      const volatile auto expected = static_cast<float>(number);
      ASSERT_EQ(reference::any_cell_for(number, reference::single_type, rounding), reference::cell_of(expected));
    }
  }
}

TEST(Numbers, ClampsAFloatThatDoesNotFitItsInteger) {
  const reference::Value wide = {.bits = 64};
  const reference::Value narrow = {.bits = 8};
  EXPECT_EQ(reference::cell_for(0x1p63, wide.as_signed()), uint64_t{INT64_MAX});
  EXPECT_EQ(reference::cell_for(0x1p64, wide.as_unsigned()), UINT64_MAX);
  EXPECT_EQ(reference::cell_for(-1e9, narrow.as_signed()), 0x80U);
  EXPECT_EQ(reference::cell_for(-1.9, narrow.as_signed()), 0xFFU);
  EXPECT_EQ(reference::cell_for(-3, narrow.as_unsigned()), 0U);
  EXPECT_EQ(reference::cell_for(std::nan(""), narrow.as_signed()), 0U);
}

}  // namespace
}  // namespace lanewise::test
