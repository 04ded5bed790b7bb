#include <array>
#include <cmath>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <lanewise/run.h>
#include <lanewise/spirv/io.h>

#include "api/numbers.h"
#include "support/scratch_folder.h"

namespace lanewise::test {
namespace {

template <typename T>
std::string complaint(const Result<T>& result) {
  return result ? "" : result.error().diagnostics.front().message;
}

class PublicShader : public testing::TestWithParam<std::string> {
 protected:
  static Result<Shader> make(const std::string& text, ShaderOptions options = {}) {
    options.device = GetParam();
    const ScratchFolder folder;
    return Shader::load(folder.write("s.comp", "#version 450\n" + text), options);
  }
};

INSTANTIATE_TEST_SUITE_P(Devices, PublicShader, testing::Values("cpu", "reference"));

constexpr const char* scaling_shader = R"(
  layout(local_size_x_id = 3) in;
  layout(constant_id = 0) const int bias = 0;
  layout(binding = 0) readonly buffer X { int x[]; };
  layout(set = 1, binding = 2) buffer Y { int y[]; } result;
  layout(binding = 5) buffer Spare { int spare[]; };
  layout(push_constant) uniform P { float scale; ivec2 shift; };
  void main() {
    uint i = gl_GlobalInvocationID.x;
    result.y[i] = int(scale * x[i]) + shift.x * shift.y + bias;
  })";

TEST_P(PublicShader, RunsOnTheCallersMemoryAndKeepsItsBindings) {
  Shader shader = make(scaling_shader, {.constants = {{"bias", -100}, {"3", 2}}}).value();
  EXPECT_EQ(shader.entry_point().workgroup_size[0], 2U);
  const std::vector<int> x = {2, 4, 6};
  std::array<int, 4> y = {0, 0, 0, 7};
  ASSERT_TRUE(shader.bind("x", x) && shader.bind(1, 2, std::span(y).first(3)) && shader.bind("Spare", x));
  ASSERT_TRUE(shader.set("scale", 1.5) && shader.set("shift", {-2, 5}) && shader.dispatch(2));
  EXPECT_THAT(y, testing::ElementsAre(-107, -104, -101, 7));

  const struct {
    float scale = 2;
    alignas(8) std::array<int, 2> shift = {10, 10};
  } block;
  ASSERT_TRUE(shader.set_push_constants(std::as_bytes(std::span(&block, 1))) && shader.dispatch(1));
  EXPECT_THAT(y, testing::ElementsAre(4, 8, -101, 7));

  const std::vector<int> empty;
  ASSERT_TRUE(shader.bind("X", empty) && shader.bind("result", y) && shader.dispatch(2));
  EXPECT_THAT(y, testing::Each(0));
}

TEST_P(PublicShader, SaysWhatIsWrongWithACall) {
  Shader shader = make(scaling_shader).value();
  std::vector<int> data(4);
  EXPECT_EQ(complaint(shader.bind("z", data)), "the shader has no buffer named 'z'");
  EXPECT_EQ(complaint(shader.bind(0, 1, data)), "the shader has no buffer at set 0, binding 1");
  EXPECT_EQ(complaint(shader.bind("x", data, 1)), "the storage buffer 'X' at set 0, binding 0 has no element 1");
  EXPECT_EQ(complaint(shader.bind("y", std::span<const int>(data))),
            "the shader may write to the storage buffer 'result' at set 1, binding 2, but the memory is const");
  EXPECT_EQ(complaint(shader.bind("x", std::as_bytes(std::span(data)).subspan(1))),
            "the memory for the storage buffer 'X' at set 0, binding 0 must be aligned to 4 bytes");
  EXPECT_EQ(complaint(shader.set("size", 1)), "the shader has no push constant named 'size'");
  EXPECT_EQ(complaint(shader.set("shift", 1)), "'shift' takes 2 values, not 1");
  EXPECT_EQ(complaint(shader.set("shift", {1, 0.5})),
            "'shift' takes a signed integer of 32 bits, which cannot hold 0.5");
  EXPECT_EQ(complaint(shader.set_push_constants({})), "the push constants take 16 bytes, but 0 are given");
  ASSERT_TRUE(shader.set("scale", 1));
  EXPECT_EQ(complaint(shader.dispatch(1)), "the push constant 'shift' is not set");
  ASSERT_TRUE(shader.set("shift", {1, 1}));
  EXPECT_EQ(complaint(shader.dispatch(1)), "nothing is bound to the storage buffer 'X' at set 0, binding 0");
}

TEST_P(PublicShader, RefusesWhatItCannotRun) {
  EXPECT_EQ(complaint(make(scaling_shader, {.constants = {{"gain", 1}}})),
            "the shader has no specialisation constant 'gain'");
  EXPECT_EQ(complaint(make(scaling_shader, {.constants = {{"bias", 1}, {"0", 1}}})),
            "the specialisation constant 0 is given twice");
  EXPECT_EQ(complaint(make("layout(binding = 0, r32f) uniform image2D i;"
                           "void main() { imageStore(i, ivec2(0), vec4(0)); }")),
            "the shader uses the storage image 'i' at set 0, binding 0, and the library binds only buffers");
  EXPECT_FALSE(Shader::create(spirv::Module(), {.device = GetParam()}));
}

TEST_P(PublicShader, ReachesArraysOfBuffersAndDeviceAddresses) {
  Shader shader = make(R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Sum { uint value; };
    layout(binding = 0) buffer In { uint v; } terms[2];
    layout(push_constant) uniform P { Sum sum; };
    void main() { sum.value = terms[0].v * FACTOR + terms[1].v; })",
                       {.defines = {"FACTOR=10"}})
                      .value();
  std::vector<uint32_t> first = {4};
  std::vector<uint32_t> second = {2};
  std::vector<uint32_t> sum = {0};
  ASSERT_TRUE(shader.bind("terms", first, 0) && shader.bind("terms", second, 1));
  ASSERT_TRUE(shader.set("sum", shader.expose(sum).value()) && shader.dispatch(1));
  EXPECT_EQ(sum[0], 42U);
}

TEST_P(PublicShader, StopsAtItsTimeoutAndCanRunAgain) {
  Shader shader =
      make("layout(binding = 0) buffer B { uint v[]; }; void main() { while (v[0] != 1u) v[1]++; }").value();
  std::vector<uint32_t> v(2);
  ASSERT_TRUE(shader.bind("v", v));
  EXPECT_EQ(shader.dispatch(1, 1, 1, {.timeout = std::chrono::milliseconds(10)}).error().failure, Failure::timed_out);
  v[0] = 1;
  EXPECT_TRUE(shader.dispatch(1));
}

TEST(BitsOfNumber, StoresWhatFitsAndRefusesTheRest) {
  using enum spirv::ScalarKind;
  const auto bits = [](AnyNumber number, spirv::ScalarKind kind, uint8_t width) {
    const Result<uint64_t> result = bits_of_number(number, {kind, width}, "n");
    return result ? std::optional(*result) : std::nullopt;
  };
  EXPECT_EQ(bits(-128, signed_integer, 8), 0x80U);
  EXPECT_EQ(bits(-129, signed_integer, 8), std::nullopt);
  EXPECT_EQ(bits(128, signed_integer, 8), std::nullopt);
  EXPECT_EQ(bits(INT64_MIN, signed_integer, 64), uint64_t{1} << 63);
  EXPECT_EQ(bits(UINT64_MAX, unsigned_integer, 64), UINT64_MAX);
  EXPECT_EQ(bits(-1, unsigned_integer, 64), std::nullopt);
  EXPECT_EQ(bits(3.0, unsigned_integer, 32), 3U);
  EXPECT_EQ(bits(NAN, unsigned_integer, 32), std::nullopt);
  EXPECT_EQ(bits(true, boolean, 32), 1U);
  EXPECT_EQ(bits(2, boolean, 32), std::nullopt);
  EXPECT_EQ(bits(1, floating_point, 16), 0x3c00U);
  EXPECT_EQ(bits(65520, floating_point, 16), std::nullopt);
  EXPECT_EQ(bits(INFINITY, floating_point, 32), 0x7f800000U);
  EXPECT_EQ(bits(-2, floating_point, 64), 0xc000000000000000U);
}

}  // namespace
}  // namespace lanewise::test
