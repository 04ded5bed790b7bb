#include <gmock/gmock.h>

#include "support/passes.h"

namespace lanewise::test {
namespace {

TEST(StripDebug, KeepsOnlyTheStringsThatAreNotDebugInformation) {
  spirv::Module module = compile_glsl(R"(#version 450
    #extension GL_EXT_debug_printf : require
    struct Pair { uint a, b; };
    void main() { Pair pair = Pair(1u, 2u); debugPrintfEXT("a is %u", pair.a); })");
  module.add_string("a note for the driver");
  module = after_pass(passes::strip_debug, std::move(module));
  const std::string text = listing(module);
  for (const char* gone : {"OpName", "OpMemberName", "OpLine", "OpSource", "a.comp"})
    EXPECT_EQ(text.find(gone), std::string::npos) << gone;
  EXPECT_EQ(module.find_string("a is"), "a is %u");
  EXPECT_EQ(module.find_string("a note"), "a note for the driver");
  EXPECT_TRUE(unchanged_by(passes::strip_debug, module));
}

TEST(StripDebug, RemovesNonSemanticDebugInformation) {
  const spirv::Module module = after_pass(passes::strip_debug, must(read_assembly(R"(
    OpCapability Shader
    %set = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
    %file = OpString "a.comp"
    %void = OpTypeVoid  %signature = OpTypeFunction %void
    %source = OpExtInst %void %set DebugSource %file
    %main = OpFunction %void None %signature  %entry = OpLabel
    %none = OpExtInst %void %set DebugNoLine
    OpReturn  OpFunctionEnd)")));
  EXPECT_THAT(listing(module), testing::Not(testing::ContainsRegex("OpExtInst|OpString")));
}

}  // namespace
}  // namespace lanewise::test
