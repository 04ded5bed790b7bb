// Speed, tested without a clock: by what the code has in it.
#include <gmock/gmock.h>

#include "back/cpu/cpu_device.h"
#include "support/modules.h"

namespace lanewise::cpu {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string code_of(const std::string& text, Listing listing, const std::string& target = "x86-64-v4") {
  const std::string heading = R"(#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Data { float data[]; };
    #define id gl_GlobalInvocationID.x
    #define local gl_LocalInvocationIndex
  )";
  return test::must(list_code(test::compile_glsl(heading + text), {}, {.target = target}, listing));
}

TEST(Code, ConsecutiveElementsAreAPlainVectorAccess) {
  const std::string code = code_of("void main() { data[id] *= 2.0; }", Listing::llvm_ir);
  EXPECT_THAT(code, HasSubstr("load <16 x i32>"));
  EXPECT_THAT(code, Not(HasSubstr("gather")));
  EXPECT_THAT(code, Not(HasSubstr("scatter")));
}

TEST(Code, AnIndexFromMemoryIsAGather) {
  EXPECT_THAT(code_of("void main() { data[id] = data[uint(data[id])]; }", Listing::llvm_ir), HasSubstr("gather"));
}

TEST(Code, UniformArithmeticStaysScalar) {
  const std::string code = code_of("void main() { data[id + 1] = sqrt(data[0]); }", Listing::llvm_ir);
  EXPECT_THAT(code, HasSubstr("llvm.sqrt.f32"));
  EXPECT_THAT(code, Not(HasSubstr("llvm.sqrt.v")));
}

TEST(Code, AShortLoopOverAPrivateArrayLeavesNoMemory) {
  const std::string code = code_of(R"(void main() {
    float terms[4];
    for (int i = 0; i < 4; ++i) terms[i] = data[id] + i;
    data[id] = terms[0] * terms[3];
  })",
                                   Listing::lane_ir);
  EXPECT_THAT(code, Not(HasSubstr("loop")));
  EXPECT_THAT(code, Not(HasSubstr("local")));
}

TEST(Code, MathsCallsNothing) {
  const std::string shader = R"(void main() {
    float x = data[id];
    data[id] = sin(x) + exp(x) + pow(x, x) + atan(x, 2.0) + mod(x, 3.0) + round(x) + fma(x, x, x) + packHalf2x16(vec2(x));
  })";
  for (const std::string target : {"x86-64-v2", "x86-64-v3", "x86-64-v4"}) {
    EXPECT_THAT(code_of(shader, Listing::assembly, target), Not(HasSubstr("call"))) << target;
  }
}

}  // namespace
}  // namespace lanewise::cpu
