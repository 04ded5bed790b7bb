#include "runtime/format.h"

#include <cmath>

#include <gtest/gtest.h>

#include "runtime/texel.h"
#include "support/property.h"

namespace lanewise::test {
namespace {

Format format(std::string_view name) { return format_named(name).value(); }

uint64_t encoded(std::string_view name, const Texel& value) {
  uint64_t bits = 0;
  encode_texel(format(name), value, reinterpret_cast<std::byte*>(&bits));
  return bits;
}

Texel decoded(std::string_view name, uint64_t bits) {
  return decode_texel(format(name), reinterpret_cast<const std::byte*>(&bits));
}

TEST(Format, NamesBytesInTheOrderOfMemoryAndPackedBitsFromTheTop) {
  EXPECT_EQ(encoded("R8G8B8A8_UINT", {1, 2, 3, 4}), 0x04030201U);
  EXPECT_EQ(encoded("B8G8R8A8_UINT", {1, 2, 3, 4}), 0x04010203U);
  EXPECT_EQ(encoded("R5G6B5_UNORM_PACK16", {1, 0, 0, 0}), 0xF800U);
  EXPECT_EQ(encoded("A2B10G10R10_UINT_PACK32", {1, 2, 3, 2}), 0x80300801U);
  EXPECT_EQ(format("A8B8G8R8_UNORM_PACK32"), format("R8G8B8A8_UNORM"));
}

TEST(Format, GivesItsNameBack) {
  for (const char* name :
       {"R8_SNORM", "B8G8R8A8_SRGB", "R64G64B64A64_SFLOAT", "A1R5G5B5_UNORM_PACK16", "B10G11R11_UFLOAT_PACK32",
        "E5B9G9R9_UFLOAT_PACK32", "D24_UNORM_S8_UINT", "X8_D24_UNORM_PACK32", "S8_UINT"}) {
    EXPECT_EQ(format_name(format(name)), name);
  }
}

TEST(Format, RefusesNamesThatDescribeNoTexel) {
  for (const char* name :
       {"", "R8", "UNORM", "R8_", "R7_UNORM", "R8R8_UNORM", "R8_SFLOAT", "R16_SRGB", "r8_unorm", "R5G6B5_UNORM",
        "R5G6B5_UNORM_PACK32", "X8_UNORM", "R32G8_UINT", "R32G64B64A64_SFLOAT", "BC1_RGB_UNORM_BLOCK"}) {
    EXPECT_FALSE(format_named(name)) << name;
  }
}

TEST(Format, KnowsEveryFormatThatAShaderCanName) {
  EXPECT_FALSE(format_of(spv::ImageFormat::Unknown));
  EXPECT_EQ(format_of(spv::ImageFormat::Rgba8), format("R8G8B8A8_UNORM"));
  EXPECT_EQ(format_of(spv::ImageFormat::R8Snorm), format("R8_SNORM"));
  EXPECT_EQ(format_of(spv::ImageFormat::R32i), format("R32_SINT"));
  EXPECT_EQ(format_of(spv::ImageFormat::Rgb10a2ui), format("A2B10G10R10_UINT_PACK32"));
  for (int number = 1; number <= static_cast<int>(spv::ImageFormat::R64i); ++number) {
    EXPECT_TRUE(format_of(static_cast<spv::ImageFormat>(number))) << number;
  }
}

TEST(Texel, AbsentChannelsReadAsOpaqueBlack) { EXPECT_EQ(decoded("R8_UNORM", 255), (Texel{1, 0, 0, 1})); }

TEST(Texel, ClampsToEachChannelsRange) {
  EXPECT_EQ(encoded("R8G8B8A8_UNORM", {-1, 2, std::nan(""), 0.25}), 0x4000FF00U);
  EXPECT_EQ(encoded("R8G8_SNORM", {-2, 2}), 0x7F81U);
  EXPECT_EQ(encoded("R8G8_SINT", {-200, 200}), 0x7F80U);
  EXPECT_EQ(decoded("R8_SNORM", 0x80)[0], -1);
}

TEST(Texel, SrgbCurvesColorsButNotAlpha) { EXPECT_EQ(encoded("R8G8B8A8_SRGB", {0.5, 0, 1, 0.2}), 0x33FF00BCU); }

TEST(Texel, SmallFloatsHaveABiasOfFifteen) {
  EXPECT_EQ(encoded("B10G11R11_UFLOAT_PACK32", {1, 2, 0.5}), (15U << 6) | (16U << 17) | (14U << 27));
  EXPECT_EQ(decoded("E5B9G9R9_UFLOAT_PACK32", (16U << 27) | (128U << 9) | 256U), (Texel{1, 0.5, 0, 1}));
}

TEST(Texel, EncodingWhatWasDecodedGivesTheSameValue) {
  static constexpr std::array names = {
      "R8G8B8A8_SRGB",          "R16G16_SNORM",     "R32G32_SINT", "A2B10G10R10_SNORM_PACK32",
      "E5B9G9R9_UFLOAT_PACK32", "D24_UNORM_S8_UINT"};
  for_all([] {
    const std::string name = any_of(names);
    const Texel value = decoded(name, any_bits<uint64_t>());
    RC_ASSERT(decoded(name, encoded(name, value)) == value);
  });
}

}  // namespace
}  // namespace lanewise::test
