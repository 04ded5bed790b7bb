// One valid module with an operand of nearly every form, for tests to print, cut and damage.
#pragma once

namespace lanewise::test {

// It is exactly what the disassembler prints, but for the heading and the indentation.
constexpr const char* sample_assembly = R"(
  OpCapability Shader
  OpCapability Int64
  %1 = OpExtInstImport "GLSL.std.450"
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %data %GlobalInvocationId
  OpExecutionMode %main LocalSize 8 1 1
  %2 = OpString "a \"b\\c\".comp"
  OpName %main "main"
  OpName %data "data"
  OpName %Data "Data"
  OpDecorate %GlobalInvocationId BuiltIn GlobalInvocationId
  OpDecorate %_runtimearr_float ArrayStride 4
  OpDecorate %Data Block
  OpMemberDecorate %Data 0 Offset 0
  OpDecorate %data DescriptorSet 0
  OpDecorate %data Binding 1
  OpDecorate %4 SpecId 7
  %void = OpTypeVoid
  %3 = OpTypeFunction %void
  %uint = OpTypeInt 32 0
  %long = OpTypeInt 64 1
  %float = OpTypeFloat 32
  %v3uint = OpTypeVector %uint 3
  %_runtimearr_float = OpTypeRuntimeArray %float
  %Data = OpTypeStruct %_runtimearr_float
  %_ptr_StorageBuffer_Data = OpTypePointer StorageBuffer %Data
  %_ptr_StorageBuffer_float = OpTypePointer StorageBuffer %float
  %_ptr_Input_v3uint = OpTypePointer Input %v3uint
  %uint_0 = OpConstant %uint 0
  %long_n5000000000 = OpConstant %long -5000000000
  %float_0_1 = OpConstant %float 0.1
  %4 = OpSpecConstant %uint 3
  %5 = OpSpecConstantOp %uint IAdd %4 %uint_0
  %data = OpVariable %_ptr_StorageBuffer_Data StorageBuffer
  %GlobalInvocationId = OpVariable %_ptr_Input_v3uint Input
  %main = OpFunction %void None %3
  %6 = OpLabel
  OpLine %2 12 5
  %7 = OpAccessChain %_ptr_StorageBuffer_float %data %uint_0 %5
  OpSelectionMerge %9 None
  OpSwitch %long_n5000000000 %9 -1 %8 4294967296 %9
  %8 = OpLabel
  %10 = OpLoad %float %7 Volatile|Aligned 4
  %11 = OpExtInst %float %1 FMax %10 %float_0_1
  OpBranch %9
  %9 = OpLabel
  %12 = OpPhi %float %float_0_1 %6 %11 %8
  OpStore %7 %12
  OpReturn
  OpFunctionEnd
)";

}  // namespace lanewise::test
