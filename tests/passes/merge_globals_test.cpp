#include "support/passes.h"

namespace lanewise::test {
namespace {

// Its globals are "flags", two booleans of which the second starts true, and "count", which starts at 0x102.
spirv::Module module_with_globals(const std::string& body) {
  return must(read_assembly(R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %flags %count
    OpExecutionMode %main LocalSize 1 1 1
    OpName %flags "flags"
    OpName %count "count"
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %two = OpConstant %uint 2
    %start = OpConstant %uint 0x102
    %no = OpConstantFalse %bool
    %yes = OpConstantTrue %bool
    %bools = OpTypeArray %bool %two
    %pattern = OpConstantComposite %bools %no %yes
    %to_bools = OpTypePointer Private %bools
    %to_local = OpTypePointer Function %bools
    %to_uint = OpTypePointer Private %uint
    %setter = OpTypeFunction %void %to_uint
    %flags = OpVariable %to_bools Private %pattern
    %count = OpVariable %to_uint Private %start
    %set = OpFunction %void None %setter
    %target = OpFunctionParameter %to_uint
    %first = OpLabel
    OpStore %target %two
    OpReturn
    OpFunctionEnd
    %main = OpFunction %void None %function
    %entry = OpLabel
    %local = OpVariable %to_local Function
  )" + body + "\nOpReturn\nOpFunctionEnd"));
}

spirv::Pass merging(std::vector<std::string> names) {
  return [names](spirv::Module& module) { return passes::merge_globals(module, names); };
}

TEST(MergeGlobals, TellsTheHostTheOffsetsTheSizeAndTheFirstBytes) {
  const spirv::Module module = after_pass(merging({"flags", "count"}), module_with_globals(""));
  EXPECT_EQ(module.find_string(".rsov.ExportedVars:"), ".rsov.ExportedVars:0;8;");
  EXPECT_EQ(module.find_string(".rsov.GlobalSize:"), ".rsov.GlobalSize:12");
  EXPECT_EQ(module.find_string(".lanewise.GlobalImage:"), ".lanewise.GlobalImage:00000000010000000201");
  EXPECT_EQ(module.find_named("count"), spirv::Id::none);
}

TEST(MergeGlobals, CopiesConvertBooleansBothWays) {
  const spirv::Module module = after_pass(merging({"flags"}), module_with_globals(R"(
    OpCopyMemory %local %flags
    OpCopyMemory %flags %local
  )"));
  EXPECT_NE(listing(module).find("OpINotEqual"), std::string::npos);
  EXPECT_NE(listing(module).find("OpSelect"), std::string::npos);
  EXPECT_NE(module.find_named("count"), spirv::Id::none);
}

TEST(MergeGlobals, InlinesAFunctionThatIsGivenThePointer) {
  const spirv::Module module =
      after_pass(merging({"count"}), module_with_globals("%r = OpFunctionCall %void %set %count"));
  EXPECT_EQ(listing(module).find("OpFunctionCall"), std::string::npos);
}

TEST(MergeGlobals, RefusesAWrongNameAndASecondBuffer) {
  spirv::Module module = module_with_globals("");
  EXPECT_EQ(error_of(passes::merge_globals(module, {"main"})), "a.spvasm: error: no private global is named 'main'");
  EXPECT_EQ(error_of(passes::merge_globals(module, {"count", "count"})), "error: 'count' is given twice");
  must(passes::merge_globals(module, {"count"}));
  EXPECT_EQ(error_of(passes::merge_globals(module, {"flags"})),
            "a.spvasm: error: the module's globals are already merged");
}

}  // namespace
}  // namespace lanewise::test
