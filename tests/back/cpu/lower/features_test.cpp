// What a job cannot express: device addresses, messages, clocks, swizzles and waiting, on both devices.
#include <numeric>

#include <gtest/gtest.h>

#include "back/cpu/lower/dispatch.h"
#include "runtime/owned_image.h"

namespace lanewise::test {
namespace {

class OnEachDevice : public testing::TestWithParam<std::string> {};

TEST_P(OnEachDevice, AddressesReachTheirBuffersAndNothingElse) {
  std::vector<uint32_t> words(96);
  std::iota(words.begin(), words.end(), 0);
  const auto third = [&](size_t index) { return std::as_writable_bytes(std::span(words).subspan(32 * index, 32)); };
  std::vector<uint64_t> start = {reinterpret_cast<uintptr_t>(words.data())};
  std::vector<uint32_t> results(96);
  dispatch_glsl(R"(
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
    layout(local_size_x = 96) in;
    layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
    layout(binding = 0) buffer A { uint64_t start; };
    layout(binding = 1) buffer R { uint results[]; };
    void main() {
      uint i = gl_LocalInvocationIndex;
      results[i] = Words(start - 400).at[i + 100] + Words(start + 4 * i).at[0];
      Words(start).at[i] = 1;
      atomicAdd(Words(start + 4 * i).at[0], 1000);
    })",
                {buffer_of(start), buffer_of(results)}, {.device = GetParam(), .addressable = {third(2), third(0)}});
  for (uint32_t index = 0; index < words.size(); ++index) {
    EXPECT_EQ(results[index], index / 32 == 1 ? 0 : 2 * index);
    EXPECT_EQ(words[index], index / 32 == 1 ? index : 1001);
  }
}

TEST_P(OnEachDevice, LanesFollowALinkedListThroughManyBuffers) {
  std::vector<std::array<uint64_t, 2>> links(40);
  DispatchSetup setup = {.device = GetParam()};
  for (size_t index = 0; index < links.size(); ++index) {
    links[index] = {index == 0 ? 0 : reinterpret_cast<uintptr_t>(&links[index - 1]), index};
    setup.addressable.push_back(std::as_writable_bytes(std::span(links[index])));
  }
  std::vector<uint32_t> sums(links.size());
  dispatch_glsl(R"(
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    layout(local_size_x = 40) in;
    layout(buffer_reference) buffer Link;
    layout(buffer_reference, buffer_reference_align = 8) buffer Link { Link next; uint value; };
    layout(binding = 0) buffer A { uvec4 heads[]; };
    layout(binding = 1) buffer R { uint sums[]; };
    void main() {
      uint i = gl_LocalInvocationIndex;
      for (Link link = Link(heads[i].xy); uvec2(link) != uvec2(0); link = link.next) sums[i] += link.value;
    })",
                {buffer_of(links), buffer_of(sums)}, setup);
  for (uint32_t index = 0; index < sums.size(); ++index) EXPECT_EQ(sums[index], index * (index - 1) / 2);
}

TEST_P(OnEachDevice, OnlyRunningLanesPrint) {
  std::vector<std::string> messages;
  dispatch_glsl(R"(
    #extension GL_EXT_debug_printf : require
    layout(local_size_x = 128) in;
    void main() {
      uint i = gl_LocalInvocationIndex;
      if (i % 100 == 3) debugPrintfEXT("%u: %1.1v2f", i, vec2(i, -0.5));
    })",
                {}, {.device = GetParam(), .print = [&](std::string_view text) { messages.emplace_back(text); }});
  EXPECT_EQ(messages, (std::vector<std::string>{"3: 3.0, -0.5", "103: 103.0, -0.5"}));
}

TEST_P(OnEachDevice, ALoopSeesTheClockAdvance) {
  std::vector<uint32_t> advanced(1);
  dispatch_glsl(R"(
    #extension GL_ARB_shader_clock : require
    layout(binding = 0) buffer R { uint advanced; };
    void main() {
      uvec2 start = clock2x32ARB();
      for (int turn = 0; turn < 10000000 && advanced == 0; ++turn) advanced = uint(clock2x32ARB() != start);
    })",
                {buffer_of(advanced)}, {.device = GetParam()});
  EXPECT_EQ(advanced[0], 1);
}

TEST_P(OnEachDevice, AWorkgroupCanWaitForTheOneBefore) {
  std::vector<uint32_t> totals(200);
  dispatch_glsl(R"(
    layout(binding = 0) coherent buffer T { uint totals[]; };
    void main() {
      uint group = gl_WorkGroupID.x, before = 0;
      while (group > 0 && before == 0) before = atomicOr(totals[group - 1], 0);
      atomicExchange(totals[group], before + 3);
    })",
                {buffer_of(totals)}, {.groups = 200, .device = GetParam(), .threads = 4});
  EXPECT_EQ(totals.back(), 600);
}

TEST_P(OnEachDevice, HalfAtomicsLoseNoUpdate) {
  std::vector<uint16_t> halves(2);
  dispatch_glsl(R"(
    #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
    #extension GL_EXT_shader_atomic_float2 : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer H { float16_t sum, largest; };
    void main() { atomicAdd(sum, 1.0hf); atomicMax(largest, float16_t(gl_LocalInvocationIndex + 1)); })",
                {buffer_of(halves)}, {.groups = 16, .device = GetParam(), .threads = 2});
  EXPECT_EQ(halves, (std::vector<uint16_t>{0x6400, 0x5400}));  // 1024 and 64
}

INSTANTIATE_TEST_SUITE_P(Features, OnEachDevice, testing::ValuesIn(tested_devices()),
                         [](const auto& test) { return test.param; });

TEST(Sampling, PairsAnyImageWithAnySamplerInEachLane) {
  std::array<float, 2> floats = {2, 4};
  std::array<uint8_t, 2> bytes = {0, 255};
  const std::array images = {
      image_over(reinterpret_cast<std::byte*>(floats.data()), format_named("R32_SFLOAT").value(), 2),
      image_over(reinterpret_cast<std::byte*>(bytes.data()), format_named("R8_UNORM").value(), 2)};
  const std::array samplers = {Sampler{}, Sampler{.magnify = Filter::linear}};
  std::vector<float> results(4);
  Bindings bindings;
  for (uint32_t index = 0; index < 2; ++index) {
    bindings.bind(0, 0, {.image = &images[index]}, index);
    bindings.bind(0, 1, {.sampler = &samplers[index]}, index);
  }
  bindings.bind(0, 2, buffer_of(results));
  const spirv::Module module = compile_glsl(R"(#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 4) in;
    layout(binding = 0) uniform texture2D images[];
    layout(binding = 1) uniform sampler samplers[2];
    layout(binding = 2) buffer R { float results[]; };
    float middle(texture2D image, sampler how) { return textureLod(sampler2D(image, how), vec2(0.5), 0).x; }
    void main() {
      uint i = gl_LocalInvocationIndex;
      results[i] = middle(images[nonuniformEXT(i / 2)], samplers[nonuniformEXT(i % 2)]);
    })");
  const auto device = must(cpu::create_device({.threads = 1}));
  must(must(device->create_kernel(module, {}))->dispatch(bindings, {}));
  EXPECT_EQ(results, (std::vector<float>{4, 3, 1, 0.5}));
}

TEST(Sampling, SwizzlesWhatItHasFiltered) {
  std::array<float, 4> texels = {1, 10, 3, 30};
  Image image = image_over(reinterpret_cast<std::byte*>(texels.data()), format_named("R32G32_SFLOAT").value(), 2);
  image.swizzles = {Swizzle::green, Swizzle::one, Swizzle::red, Swizzle::zero};
  const Sampler sampler = {.magnify = Filter::linear};
  std::vector<float> results(8);
  dispatch_glsl(R"(
    layout(binding = 0) uniform sampler2D picture;
    layout(binding = 1) buffer R { vec4 sampled, fetched; };
    void main() { sampled = textureLod(picture, vec2(0.5), 0); fetched = texelFetch(picture, ivec2(1, 0), 0); })",
                {{.image = &image, .sampler = &sampler}, buffer_of(results)});
  EXPECT_EQ(results, (std::vector<float>{20, 1, 2, 0, 30, 1, 3, 0}));
}

}  // namespace
}  // namespace lanewise::test
