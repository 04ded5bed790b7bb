// Rounding toward zero, against the CPU's own.
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "back/cpu/lower/dispatch.h"

namespace lanewise::test {
namespace {

// Volatile keeps the arithmetic between the two changes of mode.
template <typename Float>
std::array<Float, 4> truncated_results(Float x, Float y) {
  const volatile Float a = x;
  const volatile Float b = y;
  std::fesetround(FE_TOWARDZERO);
  const volatile Float sum = a + b;
  const volatile Float product = a * b;
  const volatile Float quotient = a / b;
  const volatile Float root = std::sqrt(a);
  std::fesetround(FE_TONEAREST);
  return {sum, product, quotient, root};
}

template <typename Float, typename Word>
void check_truncation(std::string_view type) {
  using Limits = std::numeric_limits<Float>;
  const std::array<Float, 8> specials = {
      0, -1, 3, Limits::denorm_min(), Limits::min(), Limits::max(), -Limits::max(), Limits::infinity()};
  std::vector<std::array<Float, 2>> inputs;
  for (const Float x : specials) {
    for (const Float y : specials) inputs.push_back({x, y});
  }
  std::mt19937_64 random(1);
  const auto anything = [&] { return std::bit_cast<Float>(static_cast<Word>(random())); };
  while (inputs.size() < 8192) inputs.push_back({anything(), anything()});

  std::vector<std::array<Float, 4>> results(inputs.size());
  dispatch_glsl(fmt::format(R"(
    #extension GL_EXT_spirv_intrinsics : require
    spirv_execution_mode(capabilities = [4468], 4463, {1});  // RoundingModeRTZ
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer I {{ {0}2 inputs[]; }};
    layout(binding = 1) buffer R {{ {0}4 results[]; }};
    void main() {{
      {0}2 v = inputs[gl_GlobalInvocationID.x];
      results[gl_GlobalInvocationID.x] = {0}4(v.x + v.y, v.x * v.y, v.x / v.y, sqrt(v.x));
    }})",
                            type, 8 * sizeof(Float)),
                {buffer_of(inputs), buffer_of(results)}, {.groups = 128});
  for (size_t index = 0; index < inputs.size() * 4; ++index) {
    const auto [x, y] = inputs[index / 4];
    const Float expected = truncated_results(x, y)[index % 4];
    const Float actual = results[index / 4][index % 4];
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(actual)
                                     : std::bit_cast<Word>(actual) == std::bit_cast<Word>(expected))
        << fmt::format("operation {} of {} and {}: {} for {}", index % 4, x, y, actual, expected);
  }
}

TEST(TowardZero, IsExactForFloats) { check_truncation<float, uint32_t>("vec"); }
TEST(TowardZero, IsExactForDoubles) { check_truncation<double, uint64_t>("dvec"); }

}  // namespace
}  // namespace lanewise::test
