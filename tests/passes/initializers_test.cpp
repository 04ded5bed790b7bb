#include <gmock/gmock.h>

#include "support/passes.h"

namespace lanewise::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view look_alikes = R"(
  OpName %A "A"
  OpName %B "B"
  OpName %g "g"
  OpName %n "n"
  OpName %t "t"
  OpName %late "late"
  %c3 = OpConstant %uint 3
  %A = OpTypeArray %float %c3
  %B = OpTypeArray %float %c3
  %pA = OpTypePointer Private %A
  %pB = OpTypePointer Function %B
  %pU = OpTypePointer Function %uint
  %pW = OpTypePointer Workgroup %A
  %g = OpVariable %pA Private
  %w = OpVariable %pW Workgroup
  %late = OpConstantNull %A
)";
constexpr std::string_view two_locals = "%n = OpVariable %pU Function %c3\n%t = OpVariable %pB Function";

TEST(GenerateInitializers, GivesLookAlikeTypesNullsOfTheirOwn) {
  const spirv::Module module = after_pass(passes::generate_initializers, compute_module(look_alikes, two_locals));
  const auto initializer = [&](std::string_view name) { return module.at(id_named(module, name)).id_operand(1); };
  EXPECT_EQ(initializer("g"), id_named(module, "late"));
  EXPECT_EQ(module.at(initializer("t")).opcode(), spv::Op::OpConstantNull);
  EXPECT_EQ(module.at(initializer("t")).type(), id_named(module, "B"));
  EXPECT_EQ(module.scalar_constant_bits(initializer("n")), 3U);
  EXPECT_THAT(listing(module), HasSubstr("_A Workgroup\n"));
  EXPECT_TRUE(unchanged_by(passes::generate_initializers, module));
}

TEST(GenerateInitializers, SkipsTypesThatHaveNoNull) {
  EXPECT_TRUE(unchanged_by(passes::generate_initializers, compile_glsl(R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Cell { uint value; };
    layout(push_constant) uniform P { Cell cell; };
    void main() { Cell copy = cell; copy.value = 1u; })")));
}

TEST(DecomposeInitializers, StoresGlobalsAndThenLocalsAfterTheLastVariable) {
  const spirv::Module generated = after_pass(passes::generate_initializers, compute_module(look_alikes, two_locals));
  const spirv::Module module = after_pass(passes::decompose_initializers, generated.clone());
  EXPECT_THAT(listing(module), HasSubstr("_B Function\nOpStore %g %late\nOpStore %n %uint_3\nOpStore %t %"));
  EXPECT_THAT(listing(module), HasSubstr("_A Private\n"));
  EXPECT_TRUE(unchanged_by(passes::decompose_initializers, module));
}

TEST(DecomposeInitializers, StoresOnlyWhatEachEntryPointMayUse) {
  const auto decomposed = [](const std::string& version, const std::string& private_interface) {
    return listing(after_pass(passes::decompose_initializers, must(read_assembly("; Version: " + version + R"(
      OpCapability Shader  OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %draw "draw" %out )" + private_interface + R"(
      OpEntryPoint GLCompute %work "work"
      OpExecutionMode %draw OriginUpperLeft  OpExecutionMode %work LocalSize 1 1 1
      OpName %out "out"  OpName %own "own"
      OpDecorate %out Location 0
      %void = OpTypeVoid  %signature = OpTypeFunction %void  %float = OpTypeFloat 32  %one = OpConstant %float 1
      %pO = OpTypePointer Output %float  %out = OpVariable %pO Output %one
      %pP = OpTypePointer Private %float  %own = OpVariable %pP Private %one
      %draw = OpFunction %void None %signature  %1 = OpLabel  OpReturn  OpFunctionEnd
      %work = OpFunction %void None %signature  %2 = OpLabel  OpReturn  OpFunctionEnd
      %other = OpFunction %void None %signature  %3 = OpLabel  OpReturn  OpFunctionEnd)"))));
  };
  const std::string older = decomposed("1.3", "");
  EXPECT_THAT(older, HasSubstr("%1 = OpLabel\nOpStore %out %float_1\nOpStore %own %float_1\nOpReturn"));
  EXPECT_THAT(older, HasSubstr("%2 = OpLabel\nOpStore %own %float_1\nOpReturn"));
  EXPECT_THAT(older, HasSubstr("%3 = OpLabel\nOpReturn"));
  EXPECT_THAT(decomposed("1.4", "%own"), HasSubstr("%2 = OpLabel\nOpReturn"));
}

}  // namespace
}  // namespace lanewise::test
