// Subgroup operations against their definitions, at every size, with lanes switched off and a partial last subgroup.
#include <bit>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "back/cpu/lower/dispatch.h"

namespace lanewise::test {
namespace {

constexpr uint32_t invocations = 102;

uint32_t value_of(uint32_t index) { return (index + 1) * 2654435761U >> 8; }
bool is_active(uint32_t index) { return value_of(index) % 3 != 0; }

// What one invocation sees.
struct Lane {
  uint32_t index = 0;
  uint32_t size = 0;

  uint32_t lane() const { return index % size; }
  bool runs(uint32_t other) const {
    return other < size && start() + other < invocations && is_active(start() + other);
  }
  uint32_t start() const { return index - lane(); }

  // Nothing, which is undefined, for a lane that does not run.
  std::optional<uint32_t> from(uint32_t other) const {
    return runs(other) ? std::optional(value_of(start() + other)) : std::nullopt;
  }

  // Over the running lanes in [first, end).
  template <typename Combine>
  uint32_t fold(uint32_t first, uint32_t end, uint32_t total, Combine combine) const {
    for (uint32_t other = first; other < end; ++other) total = runs(other) ? combine(total, *from(other)) : total;
    return total;
  }

  uint64_t ballot(uint32_t multiple) const {
    uint64_t bits = 0;
    for (uint32_t other = 0; other < size; ++other)
      bits |= uint64_t{runs(other) && *from(other) % multiple == 0} << other;
    return bits;
  }
  uint32_t first() const { return std::countr_zero(ballot(1)); }
  uint64_t below() const { return (uint64_t{1} << lane()) - 1; }
  uint64_t all() const { return ~uint64_t{0} >> (64 - size); }
};

struct Rule {
  std::string expression;  // of the invocation's value, x
  std::function<std::optional<uint32_t>(const Lane&)> expected;
};

std::vector<Rule> rules() {
  using L = const Lane&;
  const std::plus<uint32_t> plus;
  const auto lowest = [](uint32_t a, uint32_t b) { return std::min(a, b); };
  const auto signed_highest = [](uint32_t a, uint32_t b) { return std::max<int32_t>(a, b << 8); };
  const auto small_sum = [](uint32_t a, uint32_t b) { return a + b % 16; };
  return {
      {"gl_SubgroupInvocationID", [](L l) { return l.lane(); }},
      {"gl_SubgroupID", [](L l) { return l.index / l.size; }},
      {"gl_NumSubgroups", [](L l) { return (invocations - 1) / l.size + 1; }},
      {"gl_SubgroupLtMask.y", [](L l) { return l.below() >> 32; }},
      {"gl_SubgroupGeMask.x", [](L l) { return l.all() & ~l.below(); }},
      {"gl_SubgroupGtMask.y ^ gl_SubgroupEqMask.y", [](L l) { return (l.all() & ~l.below()) >> 32; }},
      {"subgroupElect()", [](L l) { return l.lane() == l.first(); }},
      {"subgroupAny(x % 7 == 0)", [](L l) { return l.ballot(7) != 0; }},
      {"subgroupAll(x % 7 != 0)", [](L l) { return l.ballot(7) == 0; }},
      {"subgroupAllEqual(x % 7 == 0)", [](L l) { return l.ballot(7) == 0 || l.ballot(7) == l.ballot(1); }},
      {"subgroupBallot(x % 2 == 0).x", [](L l) { return l.ballot(2); }},
      {"subgroupBallot(x % 2 == 0).y", [](L l) { return l.ballot(2) >> 32; }},
      {"subgroupBallotBitCount(uvec4(~0u))", [](L l) { return l.size; }},
      {"subgroupBallotExclusiveBitCount(subgroupBallot(true))",
       [](L l) { return std::popcount(l.ballot(1) & l.below()); }},
      {"subgroupBallotFindMSB(subgroupBallot(true))", [](L l) { return std::bit_width(l.ballot(1)) - 1; }},
      {"subgroupInverseBallot(uvec4(0x55555555))", [](L l) { return l.lane() % 2 == 0; }},
      {"subgroupBroadcastFirst(x)", [](L l) { return l.from(l.first()); }},
      {"subgroupBroadcast(x, 1)", [](L l) { return l.from(1); }},
      {"subgroupShuffle(x, x % gl_SubgroupSize)", [](L l) { return l.from(value_of(l.index) % l.size); }},
      {"subgroupShuffleXor(x, 3)", [](L l) { return l.from(l.lane() ^ 3); }},
      {"subgroupShuffleUp(x, 2)", [](L l) { return l.from(l.lane() - 2); }},
      {"subgroupShuffleDown(x, 1)", [](L l) { return l.from(l.lane() + 1); }},
      {"subgroupQuadBroadcast(x, 2)", [](L l) { return l.from(l.lane() / 4 * 4 + 2); }},
      {"subgroupQuadSwapVertical(x)", [](L l) { return l.from(l.lane() ^ 2); }},
      {"subgroupAdd(x)", [=](L l) { return l.fold(0, l.size, 0, plus); }},
      {"subgroupMul(x)", [](L l) { return l.fold(0, l.size, 1, std::multiplies<uint32_t>()); }},
      {"subgroupMax(int(x << 8))", [=](L l) { return l.fold(0, l.size, INT32_MIN, signed_highest); }},
      {"subgroupXor(x % 2 == 0)", [](L l) { return std::popcount(l.ballot(2)) % 2; }},
      {"subgroupAdd(float(x % 16))", [=](L l) { return l.fold(0, l.size, 0, small_sum); }},
      {"subgroupInclusiveAdd(x)", [=](L l) { return l.fold(0, l.lane() + 1, 0, plus); }},
      {"subgroupExclusiveAdd(double(x % 16))", [=](L l) { return l.fold(0, l.lane(), 0, small_sum); }},
      {"subgroupExclusiveMin(x)", [=](L l) { return l.fold(0, l.lane(), UINT32_MAX, lowest); }},
      {"subgroupClusteredAdd(x, 4)", [=](L l) { return l.fold(l.lane() / 4 * 4, l.lane() / 4 * 4 + 4, 0, plus); }},
  };
}

std::string shader_for(const std::vector<Rule>& all) {
  std::string text;
  for (const char* name : {"vote", "ballot", "arithmetic", "shuffle", "shuffle_relative", "clustered", "quad"}) {
    text += fmt::format("#extension GL_KHR_shader_subgroup_{} : require\n", name);
  }
  text += fmt::format(R"(
    layout(local_size_x = {}) in;
    layout(binding = 0) buffer Results {{ uint results[]; }};
    void main() {{
      uint i = gl_LocalInvocationIndex, x = (i + 1) * 2654435761u >> 8;
      if (x % 3 == 0) return;
  )",
                      invocations);
  for (size_t rule = 0; rule < all.size(); ++rule) {
    text += fmt::format("results[{} + i] = uint({});\n", rule * invocations, all[rule].expression);
  }
  return text + "}";
}

class Subgroups : public testing::TestWithParam<uint32_t> {};

TEST_P(Subgroups, FollowTheirDefinitions) {
  const std::vector<Rule> all = rules();
  std::vector<uint32_t> results(all.size() * invocations);
  dispatch_glsl(shader_for(all), {buffer_of(results)}, {.subgroup_size = GetParam()});

  for (size_t rule = 0; rule < all.size(); ++rule) {
    for (uint32_t index = 0; index < invocations; ++index) {
      const std::optional<uint32_t> expected = is_active(index) ? all[rule].expected({index, GetParam()}) : 0;
      if (!expected) continue;
      ASSERT_EQ(results[rule * invocations + index], *expected) << all[rule].expression << " in invocation " << index;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(OfSize, Subgroups, testing::Values(4, 8, 16, 32, 64), testing::PrintToStringParamName());

}  // namespace
}  // namespace lanewise::test
