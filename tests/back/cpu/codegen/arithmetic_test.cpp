#include <bit>
#include <random>

#include <gmock/gmock.h>

#include "back/cpu/lower/dispatch.h"

namespace lanewise::test {
namespace {

// Each workgroup has one divisor, and numerators on both sides of its multiples.
TEST(Division, ByAUniformIsExact) {
  std::mt19937 random(1);
  std::vector<uint32_t> divisors = {1, 2, 3, 7, 255, 65537, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFE, 0xFFFFFFFF};
  while (divisors.size() < 300) divisors.push_back((random() | 1U << 31) >> random() % 32);
  std::vector<uint32_t> numerators;
  std::vector<uint32_t> expected;
  for (const uint32_t divisor : divisors) {
    numerators.insert(numerators.end(), {0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF});
    while (numerators.size() % 64 != 0) numerators.push_back(random() / divisor * divisor + random() % 3 - 1);
    for (const uint32_t numerator : std::span(numerators).last(64)) {
      const int64_t quotient = int64_t{static_cast<int32_t>(numerator)} / static_cast<int32_t>(divisor);
      expected.insert(expected.end(), {numerator / divisor, numerator % divisor, static_cast<uint32_t>(quotient),
                                       divisor / divisors[3]});
    }
  }
  for (const std::string& target : runnable_targets()) {
    std::vector<uint32_t> results(expected.size());
    dispatch_glsl(R"(
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Divisors { uint divisors[]; };
      layout(binding = 1) buffer Numerators { uint numerators[]; };
      layout(binding = 2) buffer Results { uvec4 results[]; };
      layout(binding = 3) uniform Fixed { uvec4 first_divisors; };
      void main() {
        uint n = numerators[gl_GlobalInvocationID.x], d = divisors[gl_WorkGroupID.x];
        results[gl_GlobalInvocationID.x] = uvec4(n / d, n % d, int(n) / int(d), d / first_divisors.w);
      })",
                  {buffer_of(divisors), buffer_of(numerators), buffer_of(results), buffer_of(divisors)},
                  {.groups = static_cast<uint32_t>(divisors.size()), .target = target});
    EXPECT_TRUE(results == expected) << target;
  }
}

TEST(Division, ByAConstantKeepsExactQuotientsAndSpecialValues) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> quotients = {0.0F, -0.0F, infinity, -infinity, 0x1p100F, -0x1p-80F};
  while (quotients.size() < 4096) quotients.push_back(static_cast<float>(quotients.size()) * 0.75F);
  const std::array divisors = {3.0F, -7.0F, 0.625F, 1001.0F};
  std::vector<float> dividends;
  std::vector<uint32_t> expected;
  for (const float quotient : quotients) {
    for (const float divisor : divisors) dividends.push_back(quotient * divisor);
    expected.insert(expected.end(), divisors.size(), std::bit_cast<uint32_t>(quotient));
  }
  std::vector<uint32_t> results(expected.size());
  dispatch_glsl(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Dividends { vec4 dividends[]; };
    layout(binding = 1) buffer Results { vec4 results[]; };
    void main() { results[gl_GlobalInvocationID.x] = dividends[gl_GlobalInvocationID.x] / vec4(3, -7, 0.625, 1001); })",
                {buffer_of(dividends), buffer_of(results)}, {.groups = 64});
  EXPECT_EQ(results, expected);
}

TEST(Division, OfAnIntegerByAWholeConstantIsCorrectlyRounded) {
  constexpr uint32_t count = 1 << 17;
  std::vector<float> expected;
  for (uint32_t id = 0; id < count; ++id) {
    const auto large = static_cast<float>(static_cast<int32_t>(id * 2654435761U));
    const auto small = static_cast<float>(id);
    expected.insert(expected.end(), {small / 255, small / 65535, large / 3, large / 1000});
  }
  for (const std::string& target : runnable_targets()) {
    std::vector<float> results(expected.size());
    dispatch_glsl(R"(
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Results { vec4 results[]; };
      void main() {
        uint id = gl_GlobalInvocationID.x;
        results[id] = vec4(vec2(id), vec2(int(id * 2654435761u))) / vec4(255, 65535, 3, 1000);
      })",
                  {buffer_of(results)}, {.groups = count / 64, .target = target});
    EXPECT_TRUE(results == expected) << target;
  }
}

}  // namespace
}  // namespace lanewise::test
