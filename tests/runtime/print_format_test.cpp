#include "runtime/print_format.h"

#include <bit>

#include <gtest/gtest.h>

namespace lanewise::test {
namespace {

using spirv::ScalarKind;

std::string printed(std::string_view format, const std::vector<PrintValue>& values) {
  return format_print(format, values);
}

PrintValue printed_floats(std::initializer_list<float> values) {
  PrintValue result = {{ScalarKind::floating_point, 32}};
  for (const float value : values) result.components.push_back(std::bit_cast<uint32_t>(value));
  return result;
}

TEST(PrintFormat, FollowsCForScalars) {
  const PrintValue minus_two = {{ScalarKind::signed_integer, 32}, {0xFFFFFFFE}};
  EXPECT_EQ(printed("%d %u %#X|%-4i|", {minus_two, minus_two, minus_two, minus_two}), "-2 4294967294 0XFFFFFFFE|-2  |");
  EXPECT_EQ(printed("%f %6.2f %e 100%%", {printed_floats({1.5}), printed_floats({-3.125}), printed_floats({1024})}),
            "1.500000  -3.12 1.024000e+03 100%");
}

TEST(PrintFormat, JoinsTheComponentsOfAVector) {
  EXPECT_EQ(printed("(%1.1v3f)", {printed_floats({1, 2.5, -4})}), "(1.0, 2.5, -4.0)");
}

TEST(PrintFormat, TakesTheWidthFromTheValue) {
  const PrintValue large = {{ScalarKind::unsigned_integer, 64}, {uint64_t{1} << 40}};
  EXPECT_EQ(printed("%lu %ul %lx", {large, large, large}), "1099511627776 1099511627776 10000000000");
  EXPECT_EQ(printed("%d %d", {{{ScalarKind::signed_integer, 8}, {200}}, {{ScalarKind::unsigned_integer, 8}, {200}}}),
            "-56 200");
  EXPECT_EQ(printed("%g %g", {{{ScalarKind::floating_point, 16}, {0x3E00}},
                              {{ScalarKind::floating_point, 64}, {std::bit_cast<uint64_t>(1e100)}}}),
            "1.5 1e+100");
}

TEST(PrintFormat, LeavesWhatItCannotFill) {
  EXPECT_EQ(printed("%s %n %v9f %99999d %g %d %", {printed_floats({2})}), "%s %n %v9f %99999d 2 %d %");
}

}  // namespace
}  // namespace lanewise::test
