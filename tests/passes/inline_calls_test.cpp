#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/passes.h"

namespace lanewise::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// A fragment shader. `functions` must define %main.
spirv::Module with_functions(std::string_view functions) {
  return must(read_assembly(std::string(R"(
    OpCapability Shader  OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main"  OpExecutionMode %main OriginUpperLeft
    %void = OpTypeVoid  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %to_uint = OpTypePointer Function %uint
    %one = OpConstant %uint 1  %two = OpConstant %uint 2  %yes = OpConstantTrue %bool
    %action = OpTypeFunction %void  %getter = OpTypeFunction %uint
  )")
                                .append(functions)));
}

std::string fully_inlined(spirv::Module module) {
  const spirv::Module after = after_pass(passes::inline_calls, std::move(module));
  EXPECT_EQ(after.functions().size(), 1u);
  EXPECT_TRUE(unchanged_by(passes::inline_calls, after));
  return listing(after);
}

constexpr std::string_view calls_f_in_loop_header = R"(
  %main = OpFunction %void None %action
  %start = OpLabel  OpBranch %loop
  %loop = OpLabel  %i = OpPhi %uint %one %start %next %loop  %next = OpFunctionCall %uint %f
  OpLoopMerge %done %loop None  OpBranchConditional %yes %loop %done
  %done = OpLabel  %last = OpPhi %uint %next %loop  OpReturn  OpFunctionEnd
)";

TEST(InlineCalls, InitialisesVariablesAtEveryCall) {
  const std::string text = fully_inlined(with_functions(std::string(calls_f_in_loop_header) + R"(
    %f = OpFunction %uint None %getter
    %f0 = OpLabel  %x = OpVariable %to_uint Function %two  %v = OpLoad %uint %x  OpReturnValue %v  OpFunctionEnd
  )"));
  EXPECT_THAT(text, testing::ContainsRegex("OpLoopMerge.*OpStore %[0-9]+ %uint_2"));
}

TEST(InlineCalls, CarriesValuesPointersAndPhisPastAReturnFromALoop) {
  EXPECT_THAT(fully_inlined(with_functions(std::string(calls_f_in_loop_header) + R"(
    %f = OpFunction %uint None %getter
    %f0 = OpLabel  %x = OpVariable %to_uint Function  OpBranch %head
    %head = OpLabel  OpLoopMerge %after %again None  OpBranch %test
    %test = OpLabel  OpSelectionMerge %stay None  OpBranchConditional %yes %early %stay
    %early = OpLabel  OpReturnValue %one
    %stay = OpLabel  %sum = OpIAdd %uint %one %two  %p = OpAccessChain %to_uint %x
    OpBranchConditional %yes %after %again
    %again = OpLabel  OpBranch %head
    %after = OpLabel  %phi = OpPhi %uint %two %stay  OpStore %p %sum  OpReturnValue %phi  OpFunctionEnd
  )")),
              Not(HasSubstr("OpReturnValue")));
}

TEST(InlineCalls, KeepsACallThatKillsFromAContinueConstruct) {
  const spirv::Module after = after_pass(passes::inline_calls, with_functions(std::string(calls_f_in_loop_header) + R"(
    %f = OpFunction %uint None %getter
    %f0 = OpLabel  %v = OpFunctionCall %void %kill  OpReturnValue %one  OpFunctionEnd
    %kill = OpFunction %void None %action  %k0 = OpLabel  OpKill  OpFunctionEnd
  )"));
  ASSERT_EQ(after.functions().size(), 2u);
  EXPECT_THAT(listing(after), testing::ContainsRegex("OpFunctionCall %void.*OpFunctionEnd.*OpKill"));
}

TEST(InlineCalls, KeepsNestedReturnsStructured) {
  spirv::Module module = compile_glsl(R"(#version 450
    layout(binding = 0) buffer B { int n; };
    int sign_of(int x) { if (x < 0) return -1; else return 1; }
    int find(int x) {
      for (int i = 0; i < x; i += sign_of(x)) {
        switch (i) {
          case 1: return 5;
          case 2: do { if (n == i) return sign_of(n); } while (n++ < 9);
          default: while (true) { if (n > 3) return 7; if (n++ == 2) break; }
        }
      }
      return 0;
    }
    void main() { n = n > 0 && find(n) > 1 ? find(2) : 3; })");
  module = after_pass(passes::promote_variables, std::move(module));
  EXPECT_THAT(fully_inlined(std::move(module)), Not(HasSubstr("OpFunctionCall")));
}

TEST(InlineCalls, RefusesACallGraphThatExplodes) {
  std::string text = "%f0 = OpFunction %void None %action  %l0 = OpLabel  OpReturn  OpFunctionEnd\n";
  for (int level = 1; level <= 80; ++level) {
    text += fmt::format(
        "%{0} = OpFunction %void None %action  %l{1} = OpLabel  %a{1} = OpFunctionCall %void %f{2} "
        "%b{1} = OpFunctionCall %void %f{2}  OpReturn  OpFunctionEnd\n",
        level == 80 ? "main" : fmt::format("f{}", level), level, level - 1);
  }
  spirv::Module module = with_functions(text);
  const auto result = passes::inline_calls(module);
  ASSERT_FALSE(result.ok());
  EXPECT_EQ(result.error().diagnostics.at(0).message,
            "the shader has more than 2000000 operations once its calls are inlined");
}

}  // namespace
}  // namespace lanewise::test
