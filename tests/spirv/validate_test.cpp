#include <fmt/core.h>
#include <gmock/gmock.h>

#include "spirv/nesting.h"
#include "support/modules.h"
#include "support/sample.h"

namespace lanewise::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// The store is on line 8, and is of the wrong type.
spirv::Module with_bad_store(const std::string& before_store) {
  return must(read_assembly(R"(OpCapability Shader  OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
    %file = OpString "k.comp"  OpSource GLSL 450 %file "first
x = true;"
    %void = OpTypeVoid  %fn = OpTypeFunction %void  %int = OpTypeInt 32 1  %bool = OpTypeBool
    %ptr = OpTypePointer Function %int  %true = OpConstantTrue %bool
    %main = OpFunction %void None %fn  %entry = OpLabel  %x = OpVariable %ptr Function )" +
                            before_store + "\nOpStore %x %true\nOpReturn OpFunctionEnd"));
}

TEST(Validate, AcceptsAValidModule) {
  EXPECT_EQ(error_of(spirv::validate(must(read_assembly(sample_assembly)))), "no error");
}

TEST(Validate, PointsAtTheLineOfAssembly) {
  EXPECT_THAT(error_of(spirv::validate(with_bad_store(""))), StartsWith("a.spvasm:8: error: invalid SPIR-V: OpStore"));
}

TEST(Validate, PointsAtTheWordOfABinary) {
  const Result<> checked = spirv::validate(must(read_words(spirv::write_binary(with_bad_store("")))));
  EXPECT_THAT(error_of(checked), StartsWith("a.spv: error: invalid SPIR-V: OpStore"));
  EXPECT_THAT(checked.error().to_string(), HasSubstr("a.spv: note: at word 62: OpStore"));
}

TEST(Validate, NotesTheSourceLineAndQuotesEmbeddedText) {
  const std::string report = spirv::validate(with_bad_store("OpLine %file 2 3")).error().to_string();
  EXPECT_THAT(report, StartsWith("a.spvasm:8: error: invalid SPIR-V: OpStore"));
  EXPECT_THAT(report, HasSubstr("k.comp:2:3: note: the instruction came from here\nx = true;\n  ^"));
}

TEST(Validate, CallsAModuleForAnotherApiUnsupported) {
  const Result<> checked = spirv::validate(must(read_assembly(
      "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpMemoryModel Physical64 OpenCL")));
  EXPECT_THAT(error_of(checked), HasSubstr("valid SPIR-V, but not for Vulkan"));
  EXPECT_EQ(checked.error().failure, Failure::unsupported);
}

Result<> validate_with(const std::string& capability, const std::string& declarations) {
  return spirv::validate(must(read_assembly("OpCapability Shader " + capability + R"(
    OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid  %fn = OpTypeFunction %void  %int = OpTypeInt 32 1  %bool = OpTypeBool
    %pair = OpTypeVector %int 2  %one = OpConstant %int 1  %true = OpConstantTrue %bool
    )" + declarations + "\n%main = OpFunction %void None %fn  %entry = OpLabel  OpReturn OpFunctionEnd")));
}

TEST(Validate, JudgesReplicatedCompositesWithAnyValidator) {
  const std::string capability = R"(OpCapability ReplicatedCompositesEXT  OpExtension "SPV_EXT_replicated_composites")";
  const std::string replicate = "%both = OpConstantCompositeReplicateEXT %pair ";
  EXPECT_EQ(error_of(validate_with(capability, replicate + "%one")), "no error");
  EXPECT_THAT(error_of(validate_with(capability, replicate + "%true")),
              StartsWith("a.spvasm:5: error: invalid SPIR-V"));
  EXPECT_THAT(error_of(validate_with("", replicate + "%one")), HasSubstr("ReplicatedCompositesEXT"));
}

TEST(Validate, NeverCallsANewerCapabilityInvalid) {
  const Result<> checked =
      validate_with(R"(OpCapability UntypedPointersKHR  OpExtension "SPV_KHR_untyped_pointers")", "");
  EXPECT_TRUE(checked || checked.error().failure == Failure::unsupported) << error_of(checked);
}

// With `merges_first`, each merge block comes straight after its header, so that the order hides the nesting.
spirv::Module nested_selections(uint32_t depth, bool merges_first) {
  std::string headers = "OpBranch %h0\n";
  std::string merges;
  for (uint32_t level = 0; level < depth; ++level) {
    headers += fmt::format("%h{0} = OpLabel OpSelectionMerge %m{0} None OpBranchConditional %yes %h{1} %m{0}\n", level,
                           level + 1);
    (merges_first ? headers : merges) += fmt::format("%m{} = OpLabel OpReturn\n", level);
  }
  return must(read_assembly(fmt::format(R"(OpCapability Shader  OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %yes = OpConstantTrue %bool
    %main = OpFunction %void None %fn  %entry = OpLabel  {} {} %h{} = OpLabel  OpReturn  OpFunctionEnd)",
                                        headers, merges, depth)));
}

TEST(Validate, RefusesDeepNestingInAnyOrderOfBlocks) {
  EXPECT_EQ(error_of(spirv::check_nesting(nested_selections(256, false))), "no error");
  for (const bool merges_first : {false, true}) {
    const Result<> checked = spirv::validate(nested_selections(257, merges_first));
    ASSERT_THAT(error_of(checked), HasSubstr("are nested more than 256 deep"));
    EXPECT_EQ(checked.error().failure, Failure::unsupported);
  }
}

TEST(Validate, DoesNotTakeSelectionsInARowForNesting) {
  std::string body;
  for (int step = 0; step < 300; ++step) {
    body += fmt::format(R"(OpSelectionMerge %m{0} None  OpBranchConditional %yes %t{0} %m{0}
      %t{0} = OpLabel  OpBranch %m{0}  %m{0} = OpLabel )",
                        step);
  }
  EXPECT_EQ(error_of(spirv::validate(compute_module("%yes = OpConstantTrue %bool", body))), "no error");
}

}  // namespace
}  // namespace lanewise::test
