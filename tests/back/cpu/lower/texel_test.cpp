// Compiled texel conversions against those of the runtime, which share no code with them.
#include "runtime/texel.h"

#include <cmath>
#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "back/cpu/lower/dispatch.h"
#include "runtime/owned_image.h"

namespace lanewise::test {
namespace {

constexpr uint32_t width = 16;
constexpr uint32_t height = 8;
constexpr uint32_t texel_count = width * height;

class Texels : public testing::TestWithParam<const char*> {
 protected:
  // Runs `statement` for each texel, with its place in `at` and its four floats in `value`.
  void run(const std::string& access, const std::string& statement) {
    const Encoding encoding = format.channels[0].encoding;
    const std::string prefix = encoding == Encoding::uint ? "u" : encoding == Encoding::sint ? "i" : "";
    const Image image = image_over(bytes.data(), format, width, height);
    dispatch_glsl(fmt::format(R"(
      #extension GL_EXT_shader_image_load_formatted : require
      #define Texel {0}vec4
      #define value values[gl_LocalInvocationIndex]
      layout(local_size_x = {1}, local_size_y = {2}) in;
      layout(binding = 0) uniform {3} {0}image2D image;
      layout(binding = 1) buffer Values {{ vec4 values[]; }};
      void main() {{ ivec2 at = ivec2(gl_LocalInvocationID); {4}; }})",
                              prefix, width, height, access, statement),
                  {{.image = &image}, buffer_of(values)});
  }

  const std::byte* texel(size_t index) const { return bytes.data() + index * format.bytes; }

  const Format format = format_named(GetParam()).value();
  std::vector<std::byte> bytes = std::vector<std::byte>(size_t{texel_count} * format.bytes);
  std::vector<std::array<float, 4>> values = std::vector<std::array<float, 4>>(texel_count);
  std::mt19937 random{1};
};

TEST_P(Texels, ReadAsTheRuntimeDecodesThem) {
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
  run("readonly", "value = vec4(imageLoad(image, at))");
  for (size_t index = 0; index < texel_count * 4; ++index) {
    const auto expected = static_cast<float>(decode_texel(format, texel(index / 4))[index % 4]);
    const float actual = values[index / 4][index % 4];
    const double tolerance = format.channels[index % 4].encoding == Encoding::srgb ? 1e-6 : 0;
    ASSERT_TRUE(actual == expected || std::abs(actual - expected) <= tolerance ||
                (std::isnan(actual) && std::isnan(expected)))
        << actual << " for " << expected;
  }
}

TEST_P(Texels, AreWrittenAsTheRuntimeEncodesThem) {
  const Encoding encoding = format.channels[0].encoding;
  for (size_t index = 0; index < texel_count * 4; ++index) {
    // Few enough bits that scaling one is exact, over all sizes that a channel can tell apart.
    const int significand = static_cast<int>(random() % 255) - (encoding == Encoding::uint ? 0 : 64);
    const int exponent = index % 8 < 4 ? -7 : static_cast<int>(random() % 40) - 28;
    const float value = std::ldexp(static_cast<float>(significand), exponent);
    values[index / 4][index % 4] = encoding == Encoding::uint || encoding == Encoding::sint ? std::trunc(value) : value;
  }
  run("writeonly", "imageStore(image, at, Texel(value))");

  std::vector<std::byte> expected(bytes.size());
  for (size_t index = 0; index < texel_count; ++index) {
    const auto [red, green, blue, alpha] = values[index];
    encode_texel(format, {red, green, blue, alpha}, expected.data() + index * format.bytes);
  }
  EXPECT_EQ(bytes, expected);
}

INSTANTIATE_TEST_SUITE_P(In, Texels,
                         testing::Values("R8_UNORM", "R8G8_SNORM", "R8G8B8_UINT", "R8G8B8A8_UNORM", "R8G8B8A8_SINT",
                                         "R8G8B8A8_SSCALED", "B8G8R8A8_SRGB", "R16_SFLOAT", "R16G16B16_UNORM",
                                         "R16G16B16A16_SNORM", "R32_UINT", "R32G32_SINT", "R32G32B32A32_SFLOAT",
                                         "R5G6B5_UNORM_PACK16", "A2B10G10R10_UINT_PACK32", "B10G11R11_UFLOAT_PACK32",
                                         "E5B9G9R9_UFLOAT_PACK32"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace lanewise::test
