// A wrong assumption would show as a result that differs from the reference device's, or as a write past a buffer.
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "back/cpu/lower/dispatch.h"

namespace lanewise::test {
namespace {

constexpr std::string_view heading = R"(#version 450
  layout(binding = 0) readonly buffer Src { int src[]; };
  layout(binding = 1) buffer Dst { int dst[]; };
  layout(push_constant) uniform Numbers { int a, b, c, d; };
  #define X int(gl_GlobalInvocationID.x)
  #define Y int(gl_GlobalInvocationID.y)
  #define own (Y * int(gl_NumWorkGroups.x * gl_WorkGroupSize.x) + X)
)";

class Assumptions : public testing::TestWithParam<const char*> {};

TEST_P(Assumptions, HoldWhereverTheInteriorRuns) {
  const spirv::Module module = compile_glsl(std::string(heading) + GetParam());
  ASSERT_THAT(must(cpu::list_code(module, {}, {}, cpu::Listing::lane_ir)), testing::HasSubstr("interior:"));
  const std::array devices = {must(open_device("reference")), must(open_device("cpu", {.threads = 2}))};
  const std::array kernels = {must(devices[0]->create_kernel(module, {})), must(devices[1]->create_kernel(module, {}))};

  std::mt19937 random(1);
  const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
  for (int trial = 0; trial < 150; ++trial) {
    // Mostly sizes such as a program would pass, and now and then one at which a sum or a product wraps.
    std::array numbers = {below(120), below(24), below(4), below(40)};
    if (below(3) == 0) numbers[below(4)] += std::array{0U - 30, 1U << 30, (1U << 31) - 40, 0U - 130}[below(4)];
    const std::array groups = {1 + below(7), 1 + below(4), 1U};
    constexpr uint32_t room = 2000;
    std::vector<uint32_t> source(room);
    std::iota(source.begin(), source.end(), 1);
    const std::array lengths = {std::min(below(2 * room), room - 64), std::min(below(2 * room), room - 64)};

    std::array<std::vector<uint32_t>, 2> results;
    for (size_t device = 0; device < 2; ++device) {
      results[device].assign(room, 7);
      Bindings bindings;
      bindings.bind(0, 0, {.buffer = std::as_writable_bytes(std::span(source).first(lengths[0]))});
      bindings.bind(0, 1, {.buffer = std::as_writable_bytes(std::span(results[device]).first(lengths[1]))});
      bindings.push_constants = std::as_writable_bytes(std::span(numbers));
      must(kernels[device]->dispatch(bindings, {.groups = groups}));
    }
    ASSERT_EQ(results[0], results[1]) << "trial " << trial;
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Assumptions,
                         testing::Values(
                             R"(layout(local_size_x = 16, local_size_y = 4) in;
    void main() { if (X < a && Y < b) dst[own] = src[Y * a + X + d]; })",
                             R"(layout(local_size_x = 8, local_size_y = 2) in;
    void main() {
      if (X >= a || Y >= b) return;
      dst[own] = src[clamp(Y - c, 0, b - 1) * a + clamp(X + d, 0, a - 1)] - src[max(X - 3, 0)];
    })",
                             R"(layout(local_size_x = 16) in;
    void main() { dst[own] = src[(X - d) / 2] + src[(own + a) / 3] + src[uint(X + b) % uint(d | 1)] + src[(X ^ b) >> (c & 31)]; })",
                             R"(layout(local_size_x = 16, local_size_y = 2) in;
    void main() {
      int sum = 0;
      for (int i = -(c & 3); i <= (c & 3); ++i) sum = sum * 3 + src[min(max(X + i, 0), a - 1) + Y * d];
      for (int i = b & 15; i > 2; i -= 3) sum += src[own - i * d];
      dst[own] = sum;
    })",
                             R"(layout(local_size_x = 128) in;
    void main() {
      int sum = 0;
      for (int i = int(gl_LocalInvocationIndex) + d; i < d + (a & 127) * 4; i += 128) {
        sum = sum * 3 + src[int(gl_WorkGroupID.x) * b + i] - src[i + c] + src[2 * i];
      }
      dst[own] = sum;
    })",
                             R"(layout(local_size_x = 16, local_size_y = 8) in;
    shared int tile[128];
    void main() {
      int sum = 0;
      for (int z = 0; z < (c & 3); ++z) {
        tile[gl_LocalInvocationIndex] = X + z < a ? src[(z * b + Y) * d + X] : -1;
        barrier();
        sum = sum * 3 + tile[127 - gl_LocalInvocationIndex];
        barrier();
      }
      dst[own] = sum;
    })"));

}  // namespace
}  // namespace lanewise::test
