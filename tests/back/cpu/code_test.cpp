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

TEST(Code, ALoopThatGoesOnFromAChoiceOfTwoCountsReadsRows) {
  const std::string code = code_of(R"(void main() {
    uint turns = uint(data[0]), turn = 0;
    if (local < uint(data[1])) ++turns;
    float sum = 0;
    for (; turn < (turns & ~1u); ++turn) sum += data[64 * turn + local];
    for (; turn < turns; ++turn) sum -= data[64 * turn + local];
    data[id] = sum;
  })",
                                   Listing::llvm_ir);
  EXPECT_THAT(code, Not(HasSubstr("gather")));
}

// As spirv-opt leaves a loop whose body is one block.
TEST(Code, ALoopWhoseHeaderBranchesToItsContinueTargetIsUnrolled) {
  const spirv::Module module =
      test::compute_module("%first = OpConstant %int 0  %step = OpConstant %int 1  %count = OpConstant %int 4", R"(
               OpBranch %before
     %before = OpLabel
               OpBranch %header
     %header = OpLabel
          %i = OpPhi %int %first %before %next %work
      %stays = OpSLessThan %bool %i %count
               OpLoopMerge %after %work None
               OpBranchConditional %stays %work %after
       %work = OpLabel
       %next = OpIAdd %int %i %step
               OpBranch %header
      %after = OpLabel)");
  EXPECT_THAT(test::must(list_code(module, {}, {}, Listing::lane_ir)), Not(HasSubstr("loop")));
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

// The lane IR of the version that most workgroups run.
std::string usual_code_of(const std::string& text) {
  const std::string code = code_of(text, Listing::lane_ir);
  const size_t start = code.find("interior:");
  return start == std::string::npos ? code : code.substr(start, code.find("general:") - start);
}

TEST(Code, AwayFromTheEdgesGuardsClampsAndChecksAreGone) {
  const std::string code = usual_code_of(R"(
    layout(push_constant) uniform Size { int count, reach; };
    void main() {
      int i = int(id);
      if (i >= count || i >= 2 * reach) return;
      data[i] = data[clamp(i - 1, 0, count - 1)] + data[i / 2];
    })");
  for (const char* gone : {"branch", " if ", "smin", "smax", "sdiv"}) EXPECT_THAT(code, Not(HasSubstr(gone)));
}

TEST(Code, AStridedLoopGoesAroundTheBatches) {
  const std::string code = test::must(list_code(test::compile_glsl(R"(#version 450
    layout(local_size_x = 256) in;
    layout(binding = 0) buffer Data { float data[]; };
    layout(push_constant) uniform Size { uint count; };
    void main() {
      for (uint i = gl_LocalInvocationIndex; i < count; i += 256) data[i] += 1.0;
    })"),
                                                {}, {.target = "x86-64-v4"}, Listing::lane_ir));
  EXPECT_THAT(code, testing::ContainsRegex("interior:[^{]*block [^{]*\\{[^{]*loop .*batches .*general:"));
}

TEST(Code, BatchesThatATestSwitchesOffAreNotVisited) {
  const std::string code = test::must(list_code(test::compile_glsl(R"(#version 450
    layout(local_size_x = 256) in;
    shared float tile[256];
    void main() {
      if (gl_LocalInvocationIndex < 64) tile[gl_LocalInvocationIndex] = 1.0;
    })"),
                                                {}, {.target = "x86-64-v4"}, Listing::lane_ir));
  EXPECT_THAT(code, HasSubstr("store"));
  EXPECT_THAT(code, Not(HasSubstr("branch")));
}

TEST(Code, DivisionByAConstantIsProductsUnlessItIsPrecise) {
  EXPECT_THAT(code_of("void main() { data[id] /= 3.0; }", Listing::lane_ir), Not(HasSubstr("fdiv")));
  EXPECT_THAT(code_of("void main() { precise float x = data[id] / 3.0; data[id] = x; }", Listing::lane_ir),
              HasSubstr("fdiv"));
}

TEST(Code, MathsCallsNothing) {
  const std::string shader = R"(void main() {
    float x = data[id];
    data[id] = sin(x) + exp(x) + pow(x, x) + atan(x, 2.0) + mod(x, 3.0) + round(x) + fma(x, x, x) + packHalf2x16(vec2(x));
  })";
  for (const std::string target : {"x86-64-v2", "x86-64-v3", "x86-64-v4"}) {
    // The kernel's own versions have its name.
    EXPECT_THAT(code_of(shader, Listing::assembly, target), Not(testing::ContainsRegex("callq\t([^l]|l[^a])")))
        << target;
  }
}

}  // namespace
}  // namespace lanewise::cpu
