#include "support/passes.h"

namespace lanewise::test {
namespace {

// As an LLVM-based compiler declares one, with %table four integers.
spirv::Module physical_module(const std::string& body) {
  return must(read_assembly(R"(OpCapability Shader
    OpCapability Addresses
    OpCapability Linkage
    OpCapability Kernel
    %opencl = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical32 GLSL450
    OpEntryPoint GLCompute %main "main" %table
    OpExecutionMode %main LocalSize 1 1 1
    OpName %table "table"
    OpName %p "p"
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %null = OpConstantNull %uint
    %four = OpConstant %uint 4
    %array = OpTypeArray %uint %four
    %to_array = OpTypePointer Private %array
    %to_uint = OpTypePointer Private %uint
    %table = OpVariable %to_array Private
    %main = OpFunction %void None %function
    %entry = OpLabel
  )" + body + "\nOpReturn\nOpFunctionEnd"));
}

TEST(LogicalAccessChains, DropsAZeroElementAndThenAddresses) {
  spirv::Module module = physical_module("%p = OpInBoundsPtrAccessChain %to_uint %table %null %null");
  EXPECT_EQ(must(passes::logical_access_chains(module)), spirv::Changed::yes);
  const spirv::Instruction& chain = module.at(id_named(module, "p"));
  EXPECT_EQ(chain.opcode(), spv::Op::OpInBoundsAccessChain);
  EXPECT_EQ(chain.operand_count(), 2U);
  EXPECT_FALSE(module.has_capability(spv::Capability::Addresses));
  EXPECT_TRUE(unchanged_by(passes::logical_access_chains, module));
}

TEST(LogicalAccessChains, SaysWhyAStepPastAVariableMustStay) {
  spirv::Module module = physical_module("%p = OpPtrAccessChain %to_uint %table %four %null");
  const std::string message = error_of(passes::logical_access_chains(module));
  EXPECT_TRUE(message.starts_with("a.spvasm:22: error: 'p' cannot be made logical: its element")) << message;
}

TEST(LogicalAccessChains, SaysWhatElseNeedsAddresses) {
  spirv::Module module = physical_module("%p = OpConvertPtrToU %uint %table");
  EXPECT_EQ(
      error_of(passes::logical_access_chains(module)),
      "a.spvasm:22: error: Addresses cannot be dropped: this instruction converts between a pointer and an integer");
}

}  // namespace
}  // namespace lanewise::test
