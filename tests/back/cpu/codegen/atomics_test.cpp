#include <algorithm>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "back/cpu/lower/dispatch.h"

namespace lanewise::test {
namespace {

using Words = std::vector<uint32_t>;

uint32_t scrambled(uint32_t id) { return id * 2654435761U >> 7; }

std::string updating_shader(std::string_view body) {
  return fmt::format(R"(
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Bins {{ uint bins[]; }};
    layout(binding = 1) buffer Found {{ uint found[]; }};
    void main() {{
      uint id = gl_GlobalInvocationID.x, key = id * 2654435761u >> 7;
      {}
    }})",
                     body);
}

struct UpdateKind {
  const char* name;
  uint32_t (*apply)(uint32_t, uint32_t);
};

constexpr UpdateKind update_kinds[] = {
    {"atomicAdd", [](uint32_t a, uint32_t b) { return a + b; }},
    {"atomicMin", [](uint32_t a, uint32_t b) { return std::min(a, b); }},
    {"atomicMax", [](uint32_t a, uint32_t b) { return std::max(a, b); }},
    {"atomicAnd", [](uint32_t a, uint32_t b) { return a & b; }},
    {"atomicXor", [](uint32_t a, uint32_t b) { return a ^ b; }},
};

// The sizes lie on both sides of the largest tally, and some keys lie past the end.
TEST(Atomics, EveryUpdateReachesTheBuffer) {
  constexpr uint32_t groups = 700;
  for (const std::string& target : runnable_targets()) {
    for (const UpdateKind& kind : update_kinds) {
      for (const uint32_t size : {37U, 16384U, 16385U}) {
        Words bins(size, 0x00FFF0F0);
        Words expected = bins;
        for (uint32_t id = 0; id < groups * 64; ++id) {
          const uint32_t bin = scrambled(id) % (size + 1);
          if (bin < size) expected[bin] = kind.apply(expected[bin], scrambled(id));
          if (id % 3 == 0) expected[5] = kind.apply(expected[5], id);
        }
        const std::string body =
            fmt::format("{0}(bins[key % (bins.length() + 1)], key); if (id % 3 == 0) {0}(bins[5], id);", kind.name);
        dispatch_glsl(updating_shader(body), {buffer_of(bins)}, {.groups = groups, .target = target, .threads = 3});
        EXPECT_TRUE(bins == expected) << kind.name << " into " << size << " on " << target;
      }
    }
  }
}

TEST(Atomics, AnInvocationSeesItsOwnUpdateThroughASecondBinding) {
  Words words(128);
  dispatch_glsl(updating_shader("atomicAdd(bins[id], 7); found[id + 64] = found[id];"),
                {buffer_of(words), buffer_of(words)});
  EXPECT_THAT(words, testing::Each(7));
}

TEST(Atomics, LanesAtOneAddressFindWhatThoseBeforeThemLeft) {
  for (const std::string& target : runnable_targets()) {
    for (const UpdateKind& kind : update_kinds) {
      Words bins = {0x00FFF0F0};
      Words found(64);
      Words expected(64);
      uint32_t running = bins[0];
      for (uint32_t id = 0; id < 64; ++id) {
        if (id % 3 != 0) expected[id] = std::exchange(running, kind.apply(running, scrambled(id)));
      }
      dispatch_glsl(updating_shader(fmt::format("if (id % 3 != 0) found[id] = {}(bins[0], key);", kind.name)),
                    {buffer_of(bins), buffer_of(found)}, {.target = target});
      EXPECT_EQ(found, expected) << kind.name << " on " << target;
      EXPECT_EQ(bins[0], running);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
