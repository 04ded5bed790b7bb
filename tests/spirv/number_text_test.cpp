#include "spirv/number_text.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "support/property.h"
#include "support/spirv_tools.h"

namespace lanewise::test {
namespace {

using spirv::number_text;
using spirv::parse_number;
using spirv::ScalarKind;
using spirv::ScalarType;

constexpr ScalarType f16{ScalarKind::floating_point, 16};
constexpr ScalarType f32{ScalarKind::floating_point, 32};
constexpr ScalarType f64{ScalarKind::floating_point, 64};
constexpr ScalarType i8{ScalarKind::signed_integer, 8};
constexpr ScalarType i32{ScalarKind::signed_integer, 32};
constexpr ScalarType i64{ScalarKind::signed_integer, 64};
constexpr ScalarType u16{ScalarKind::unsigned_integer, 16};
constexpr ScalarType u64{ScalarKind::unsigned_integer, 64};
constexpr ScalarType all_types[] = {f16, f32, f64, i8, i32, i64, u16, u64};

std::optional<uint64_t> ours(std::string_view text, ScalarType type) {
  const Result<uint64_t> bits = parse_number(text, type);
  return bits ? std::optional(*bits) : std::nullopt;
}

std::optional<uint64_t> theirs(std::string_view text, ScalarType type) {
  const std::string declaration = type.kind == ScalarKind::floating_point
                                      ? fmt::format("OpTypeFloat {}", type.bits)
                                      : fmt::format("OpTypeInt {} {:d}", type.bits, type.kind == i8.kind);
  const std::optional<Words> words = oracle_assemble(fmt::format("%t = {} %c = OpConstant %t {}", declaration, text));
  if (!words) return std::nullopt;
  return spirv::truncate(spirv::literal_bits(std::span(*words).last(type.bits > 32 ? 2 : 1)), type.bits);
}

TEST(NumberText, AcceptsAndRefusesWhatSpirvToolsDoes) {
  std::istringstream texts(R"(
    0 1 -1 +7 010 08 127 128 -128 -129 0x7f 0xFF 0x100 -0x80 65535 65536 2147483648 -2147483648 0xFFFFFFFF
    9223372036854775807 -9223372036854775808 18446744073709551615 18446744073709551616 0xFFFFFFFFFFFFFFFF
    0.1 -0.0 .5 5. 1e3 1E-3 0.3333 65504.0 65535.0 65536.0 1e-7 1e-45 1e-60 3.4028235e38 3.5e38 1e308 1e309
    0x1p0 0x1.8p+1 -0x1.fffp-3 0x1.ffffffffffffffffp+0 0x1p-24 0x1p-149 0x0.8p-126 0x10.8p+2 0x1p+16 0x1.8p+128
    0x1p+1024 -0x1.0002p+128 0x1p+2000 0x0p+0 inf nan 1.0f 1,5 --1 - 0x x1 0x1.8 0x1p)");
  for (std::string text; texts >> text;) {
    for (const ScalarType type : all_types) {
      EXPECT_EQ(ours(text, type), theirs(text, type)) << text << " in " << int{type.bits} << " bits";
    }
  }
}

TEST(NumberText, PrintsTheShortestTextThatIsExact) {
  EXPECT_EQ(number_text(0x3DCCCCCD, f32), "0.1");
  EXPECT_EQ(number_text(0x80000000, f32), "-0");
  EXPECT_EQ(number_text(0xFF800000, f32), "-0x1p+128");
  EXPECT_EQ(number_text(0x7FC00000, f32), "0x1.8p+128");
  EXPECT_EQ(number_text(0x3E00, f16), "1.5");
  EXPECT_EQ(number_text(0x80, i8), "-128");
}

TEST(NumberText, SaysWhichTypeANumberDoesNotFit) {
  EXPECT_EQ(error_of(parse_number("128", i8)), "error: '128' is out of range for an 8-bit signed integer");
  EXPECT_EQ(error_of(parse_number("1e5", f16)), "error: '1e5' is out of range for a 16-bit float");
  EXPECT_EQ(error_of(parse_number("1.0f", f32)), "error: '1.0f' is not a 32-bit float");
}

TEST(NumberText, EveryHalfReadsBack) {
  for (uint64_t bits = 0; bits <= 0xFFFF; ++bits) ASSERT_EQ(ours(number_text(bits, f16), f16), bits);
}

TEST(NumberText, AnyBitsReadBackHereAndInSpirvTools) {
  for_all(
      [] {
        const ScalarType type = any_of(all_types);
        // Runs of like bits at the top make subnormal numbers and NaNs as common as the rest.
        const uint64_t low =
            spirv::truncate(any_bits<uint64_t>(), type.bits - static_cast<uint32_t>(any_below(2) * type.bits / 3));
        const uint64_t bits = spirv::truncate(any_below(2) == 0 ? low : ~low, type.bits);
        RC_ASSERT(ours(number_text(bits, type), type).value() == bits);
        RC_ASSERT(theirs(number_text(bits, type), type).value() == bits);
      },
      3000);
}

}  // namespace
}  // namespace lanewise::test
