#include "spirv/scalar_text.h"

#include <cmath>

#include <gtest/gtest.h>

#include "spirv/bits.h"
#include "support/property.h"
#include "support/results.h"

namespace lanewise::test {
namespace {

using enum spirv::ScalarKind;
using spirv::format_scalar;
using spirv::parse_scalar;

TEST(ScalarText, FloatsTakeTheFewestDigitsForTheirWidth) {
  EXPECT_EQ(format_scalar({floating_point, 16}, 0x2E66), "0.1");
  EXPECT_EQ(format_scalar({floating_point, 32}, 0x3DCCCCCD), "0.1");
  EXPECT_EQ(format_scalar({floating_point, 64}, 0x3FB999999999999A), "0.1");
  EXPECT_EQ(format_scalar({floating_point, 32}, 0xFFC00000), "nan");
}

TEST(ScalarText, RefusesWhatTheTypeCannotHold) {
  EXPECT_EQ(must(parse_scalar({signed_integer, 8}, "-128")), 0x80U);
  EXPECT_EQ(must(parse_scalar({signed_integer, 8}, "0xFF")), 0xFFU);
  EXPECT_EQ(error_of(parse_scalar({signed_integer, 8}, "128")), "error: 128 is out of range for int8_t");
  EXPECT_EQ(error_of(parse_scalar({unsigned_integer, 32}, "-1")), "error: -1 is out of range for uint");
  EXPECT_EQ(error_of(parse_scalar({unsigned_integer, 32}, "1.5")), "error: '1.5' is not a whole number");
  EXPECT_EQ(error_of(parse_scalar({floating_point, 16}, "1e5")), "error: 1e5 is out of range for float16_t");
  EXPECT_EQ(error_of(parse_scalar({floating_point, 32}, "2,5")), "error: '2,5' is not a number");
  EXPECT_EQ(error_of(parse_scalar({boolean, 32}, "yes")), "error: 'yes' is neither true nor false");
}

TEST(ScalarText, WhatIsPrintedReadsBack) {
  for_all(
      [] {
        const spirv::ScalarType type = {any_of(std::array{signed_integer, unsigned_integer, floating_point}),
                                        any_of(std::array<uint8_t, 3>{16, 32, 64})};
        const uint64_t bits = spirv::truncate(any_bits<uint64_t>(), type.bits);
        RC_PRE(!std::isnan(spirv::scalar_as_double(type, bits)));
        RC_ASSERT(must(parse_scalar(type, format_scalar(type, bits))) == bits);
      },
      2000);
}

}  // namespace
}  // namespace lanewise::test
