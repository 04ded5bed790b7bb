// Passes that move work between turns, batches or lanes. Each kernel must show its pass's mark, or lack it, and give
// the reference device's results at every width.
#include <random>

#include <gmock/gmock.h>

#include "back/cpu/lower/dispatch.h"

namespace lanewise::test {
namespace {

constexpr std::string_view rearranged_heading = R"(#version 450
  #extension GL_EXT_shader_8bit_storage : require
  #extension GL_KHR_shader_subgroup_arithmetic : require
  layout(binding = 0) readonly buffer Src { uint src[]; };
  layout(binding = 0) readonly buffer Bytes { uint8_t bytes[]; };
  layout(binding = 1) buffer Dst { uint dst[]; };
  layout(push_constant) uniform Numbers { uint a, b; };
  #define X gl_LocalInvocationID.x
  #define Y gl_LocalInvocationID.y
  #define T gl_LocalInvocationIndex
  #define own (gl_WorkGroupID.x * gl_WorkGroupSize.x * gl_WorkGroupSize.y + T)
  shared uint s[300];
)";

struct Rearranged {
  const char* text;
  const char* mark;  // a pattern in the lane IR at a width of 8
  bool has_mark = true;
};

constexpr const char* fourth_turn = R"(load buffer2\[%[0-9]+\+12\])";

// clang-format off
constexpr Rearranged rearranged[] = {
  {R"(layout(local_size_x = 32) in; void main() {
    uint sum = 0;
    for (uint i = src[own] & 1023; i < (src[own] & 1023) + (src[own] >> 27); ++i) sum = sum * 3 + src[i] + src[src[i] & 2047];
    dst[own] = sum;
  })", fourth_turn},
  {R"(layout(local_size_x = 24) in; void main() {
    uint sum = 0;
    for (uint k = 0; k < b; ++k) {
      if (sum % 29 == 7) break;
      sum = sum * 3 + src[own * a + k] - src[k];
    }
    dst[own] = sum;
  })", fourth_turn},
  {R"(layout(local_size_x = 16) in; void main() {
    uint sum = 0;
    for (int k = int(b), j = 0; k >= 0; --k, ++j) sum = sum * 3 + src[own * 40 + k - 9] + uint(bytes[own * a + j]);
    dst[own] = sum;
  })", R"(load buffer2\[%[0-9]+\+3\])"},
  // What a turn reads is what the one before has written.
  {R"(layout(local_size_x = 16) in; void main() {
    for (uint k = 0; k < b % 7; ++k) dst[own * 8 + k + 1] += dst[own * 8 + k] + k;
  })", R"(\+12\])", false},

  {R"(layout(local_size_x = 200) in; void main() {
    s[T] = src[own];
    barrier();
    for (uint reach = 1; reach < 200; reach *= 2) {
      uint left = T >= reach ? s[T - reach] : 0;
      barrier();
      s[T] += left;
      barrier();
    }
    dst[own] = s[T];
  })", "downwards"},
  {R"(layout(local_size_x = 16, local_size_y = 8) in; void main() {
    s[T] = src[own];
    barrier();
    uint above = s[max(T, 16) - 16];
    barrier();
    if (T >= 16) s[T] ^= above * 3;
    barrier();
    uint right = T < 125 ? s[T + 3] : a;
    barrier();
    s[T] -= right;
    barrier();
    dst[own] = s[127 - T];
  })", "batches"},
  // No order of the batches serves for these two.
  {R"(layout(local_size_x = 128) in; void main() {
    s[T] = src[own];
    barrier();
    uint both = s[(T + 127) % 128] + s[min(T + 1, 127)];
    barrier();
    s[T] += both;
    barrier();
    uint far = s[127 - T];
    barrier();
    s[T] = far * 3;
    barrier();
    dst[own] = s[T];
  })", "downwards", false},

  {R"(layout(local_size_x = 16, local_size_y = 4) in; void main() {
    uint column = X + 1, x = gl_GlobalInvocationID.x;
    s[Y * 18 + column] = src[Y * a + x];
    if (column == 1) s[Y * 18] = src[Y * a + max(x, 1) - 1];
    if (X != 15) {} else s[Y * 18 + column + 1] = src[Y * a + x + b] + T;
    if (Y == 3 && X < b) dst[1500 + x] = T + src[own];
    if (T == 37) dst[1900 + gl_WorkGroupID.x] = 100 * X + Y + x;
    barrier();
    dst[own] = s[Y * 18 + X] * 3 + s[Y * 18 + X + 2] + (X == 2 ? src[T] : X);
  })", R"(store shared2\[%[0-9]+\+68\])"},
  // No access to shared memory has a check.
  {R"(layout(local_size_x = 128) in; void main() {
    s[T] = src[own], s[T + 128] = src[own + a];
    for (uint stride = 1; stride < 256; stride *= 2) {
      barrier();
      uint low = 2 * T - T % stride, x = s[low], y = s[low + stride];
      if (x >> 28 > y >> b) s[low] = y, s[low + stride] = x;
    }
    barrier();
    dst[own] = s[T] - s[T + 128] * 3;
  })", R"(shared2\[[^]]*\][ %0-9]* if )", false},
  {R"(layout(local_size_x = 64) in; void main() {
    s[T] = src[own];
    barrier();
    if (T == 7) dst[own] = subgroupAdd(s[T + 1]);
  })", "shuffle"},
};
// clang-format on

class Rearranging : public testing::TestWithParam<Rearranged> {};

TEST_P(Rearranging, KeepsTheResults) {
  const spirv::Module module = compile_glsl(std::string(rearranged_heading) + GetParam().text, {.env = {2, 5}});
  const std::string code = must(cpu::list_code(module, {}, {.target = "x86-64-v3", .width = 8}, cpu::Listing::lane_ir));
  EXPECT_EQ(testing::Value(code, testing::ContainsRegex(GetParam().mark)), GetParam().has_mark) << code;

  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(must(open_device("reference")));
  for (const uint32_t width : {0, 1, 4, 16, 64}) devices.push_back(must(cpu::create_device({}, {.width = width})));
  std::vector<std::unique_ptr<Kernel>> kernels;
  kernels.reserve(devices.size());
  for (const auto& device : devices) kernels.push_back(must(device->create_kernel(module, {})));

  std::mt19937 random(1);
  const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<uint32_t> source(1 + below(2500));
    for (uint32_t& word : source) word = random();
    std::array numbers = {below(40), below(20)};
    const std::array groups = {1 + below(6), 1U, 1U};

    std::vector<uint32_t> expected;
    for (size_t index = 0; index < kernels.size(); ++index) {
      std::vector<uint32_t> results(2000, 7);
      Bindings bindings;
      bindings.bind(0, 0, buffer_of(source));
      bindings.bind(0, 1, buffer_of(results));
      bindings.push_constants = std::as_writable_bytes(std::span(numbers));
      must(kernels[index]->dispatch(bindings, {.groups = groups}));
      if (index == 0) expected = results;
      ASSERT_EQ(results, expected) << "trial " << trial << " on device " << index;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Rearranging, testing::ValuesIn(rearranged));

}  // namespace
}  // namespace lanewise::test
