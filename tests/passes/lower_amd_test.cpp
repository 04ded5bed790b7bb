#include "support/passes.h"

namespace lanewise::test {
namespace {

// For Vulkan 1.0, with %x a signed integer and %pair a vector of them.
spirv::Module amd_module(const std::string& body) {
  return must(read_assembly(R"(; SPIR-V
; Version: 1.0
    OpCapability Shader
    OpCapability Groups
    OpExtension "SPV_AMD_shader_ballot"
    OpExtension "SPV_AMD_shader_trinary_minmax"
    %ballot = OpExtInstImport "SPV_AMD_shader_ballot"
    %trinary = OpExtInstImport "SPV_AMD_shader_trinary_minmax"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %int = OpTypeInt 32 1
    %ivec2 = OpTypeVector %int 2
    %x = OpConstant %int 7
    %workgroup = OpConstant %int 2
    %subgroup = OpConstant %int 3
    %pair = OpConstantComposite %ivec2 %x %x
    %main = OpFunction %void None %function
    %entry = OpLabel
  )" + body + "\nOpReturn\nOpFunctionEnd"));
}

TEST(LowerAmd, LeavesNothingOfAmdAndRaisesTheVersionForSubgroups) {
  const spirv::Module module = after_pass(passes::lower_amd, amd_module(R"(
    %a = OpGroupUMinNonUniformAMD %int %subgroup Reduce %x
    %b = OpExtInst %ivec2 %ballot WriteInvocationAMD %pair %pair %x
    %c = OpExtInst %int %ballot MbcntAMD %x
  )"));
  const std::string text = listing(module);
  EXPECT_EQ(text.find("AMD"), std::string::npos) << text;
  EXPECT_NE(text.find("OpGroupNonUniformUMin %uint"), std::string::npos) << text;
  EXPECT_FALSE(module.has_capability(spv::Capability::Groups));
  EXPECT_EQ(module.version(), spirv::version_word(1, 3));
  EXPECT_TRUE(unchanged_by(passes::lower_amd, module));
}

TEST(LowerAmd, TheOpcodeDecidesSignednessAndAMedianNeedsNoNewVersion) {
  const spirv::Module module =
      after_pass(passes::lower_amd, amd_module("%a = OpExtInst %int %trinary UMid3AMD %x %x %x"));
  EXPECT_NE(listing(module).find(" UMax "), std::string::npos);
  EXPECT_EQ(module.version(), spirv::version_word(1, 0));
}

TEST(LowerAmd, RefusesWorkgroupScope) {
  spirv::Module module = amd_module("%a = OpGroupIAdd %int %workgroup Reduce %x");
  EXPECT_EQ(error_of(passes::lower_amd(module)),
            "a.spvasm:22: error: a group operation can be lowered only at Subgroup scope");
}

}  // namespace
}  // namespace lanewise::test
