#include <gmock/gmock.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <lanewise/spirv/builder.h>
#include <lanewise/spirv/reflect.h>

#include "support/modules.h"
#include "support/sample.h"

namespace lanewise::test {
namespace {

using spirv::Builder;
using spirv::Id;
using spirv::Module;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;
using testing::HasSubstr;

Id build_buffer(Builder& build) {
  const Id block = build.struct_type({build.uint_type(), build.runtime_array_type(build.float_type(), 4)});
  build.decorate(block, Decoration::Block);
  build.decorate_member(block, 0, Decoration::Offset, {0});
  build.decorate_member(block, 1, Decoration::Offset, {4});
  build.name_member(block, 1, "values");
  const Id buffer = build.global_variable(StorageClass::StorageBuffer, block);
  build.decorate(buffer, Decoration::DescriptorSet, {0});
  build.decorate(buffer, Decoration::Binding, {3});
  build.name(buffer, "data");
  return buffer;
}

Id build_square_root(Builder& build) {
  const Id real = build.float_type();
  const spirv::Function& function = build.begin_function(real, {real});
  build.emit(Op::OpReturnValue, {build.extended("GLSL.std.450", GLSLstd450Sqrt, real, function.parameters())});
  return function.id();
}

TEST(Builder, MakesAValidShaderWhateverTheOrderOfTheCalls) {
  Module module;
  Builder build(module);
  const Id square_root = build_square_root(build);
  spirv::Function& main = build.begin_function(build.void_type());
  const Id then = module.new_id();
  const Id merge = module.new_id();
  build.emit(Op::OpSelectionMerge, {merge, spv::SelectionControlMask::MaskNone});
  build.emit(Op::OpBranchConditional, {build.spec_constant(build.bool_type(), 9, 1), then, merge});

  build.begin_block(main, then);
  const Id buffer = build_buffer(build);
  const Id index = build.local_variable(main, build.int_type(), build.constant(build.int_type(), 2));
  const Id element = build.access_chain(buffer, {build.constant(build.int_type(), 1), build.load(index)});
  build.store(element, build.call(square_root, {build.load(element)}));
  build.emit(Op::OpBranch, {merge});
  build.begin_block(main, merge);
  build.emit(Op::OpReturn);

  build.execution_mode(main.id(), spv::ExecutionMode::LocalSize, {64, 1, 1});
  build.entry_point(spv::ExecutionModel::GLCompute, main.id(), "roots", std::array{buffer});
  build.set_memory_model(spv::AddressingModel::Logical, spv::MemoryModel::GLSL450);
  build.require(spv::Capability::Shader);

  ASSERT_EQ(error_of(spirv::validate(module)), "no error");
  const spirv::EntryPoint entry = must(spirv::find_entry_point(module, "roots"));
  EXPECT_EQ(entry.workgroup_size[0], 64U);
  EXPECT_EQ(entry.resources.at(0).binding, 3U);
  EXPECT_EQ(module.member_name(entry.resources.at(0).type, 1), "values");
  EXPECT_EQ(spirv::spec_constants(module).at(0).spec_id, 9U);
}

TEST(Builder, ReusesWhatAModuleAlreadyHas) {
  Module module = must(read_assembly(sample_assembly));
  Builder build(module);
  build.require(spv::Capability::Int64);
  build.import("GLSL.std.450");
  build.set_memory_model(spv::AddressingModel::Logical, spv::MemoryModel::GLSL450);
  build.function_type(build.void_type());
  build.pointer_type(StorageClass::Input, build.vector_type(build.uint_type(), 3));
  build.runtime_array_type(build.float_type(), 4);
  build.constant(build.int_type(64), -5'000'000'000);
  build.constant(build.float_type(), 0.1);
  EXPECT_EQ(listing(module), unindented(sample_assembly));
}

TEST(Builder, DeclaresAnExtensionOnce) {
  Module module;
  Builder build(module);
  for (const char* name : {"SPV_A", "SPV_B", "SPV_A"}) build.require_extension(name);
  EXPECT_EQ(listing(module), "OpExtension \"SPV_A\"\nOpExtension \"SPV_B\"\n");
}

TEST(Builder, KeepsApartWhatHasAnIdentity) {
  Module module;
  Builder build(module);
  const Id real = build.float_type();
  const Id four = build.constant(build.uint_type(), 4);
  EXPECT_NE(build.struct_type({real}), build.struct_type({real}));
  EXPECT_NE(build.spec_constant(real, 0, 0), build.spec_constant(real, 1, 0));
  EXPECT_NE(build.constant(real, 0.0), build.constant(real, -0.0));
  EXPECT_NE(build.null_constant(real), build.undefined(real));
  EXPECT_NE(build.array_type(real, four), build.array_type(real, four, 16));
  EXPECT_EQ(build.array_type(real, four, 16), build.array_type(real, four, 16));
}

TEST(Builder, ConvertsAValueToTheTypeOfItsConstant) {
  Module module;
  Builder build(module);
  const auto bits = [&](Id type, auto value) { return module.scalar_constant_bits(build.constant(type, value)); };
  EXPECT_EQ(bits(build.float_type(), -2), 0xC0000000);
  EXPECT_EQ(bits(build.float_type(16), 1.5), 0x3E00);
  EXPECT_EQ(bits(build.float_type(64), 1.0F), 0x3FF0000000000000);
  EXPECT_EQ(bits(build.uint_type(8), 0x1FF), 0xFF);
  EXPECT_EQ(bits(build.bool_type(), true), 1);
  // The specification wants a narrow signed literal extended to its whole word.
  EXPECT_EQ(module.at(build.constant(build.int_type(16), -1)).operand(0), 0xFFFFFFFF);
}

TEST(Builder, MakesCompositesOfPlainAndOfSpecialisableParts) {
  Module module;
  Builder build(module);
  const Id pair = build.vector_type(build.float_type(), 2);
  const Id ones = build.constant(pair, 1);
  build.composite_constant(build.matrix_type(pair, 2), {ones, ones});
  build.composite_constant(pair,
                           {build.constant(build.float_type(), 1), build.spec_constant(build.float_type(), 0, 0)});
  EXPECT_EQ(listing(module), unindented(R"(
    OpCapability Matrix
    OpCapability Shader
    OpDecorate %7 SpecId 0
    %float = OpTypeFloat 32
    %v2float = OpTypeVector %float 2
    %float_1 = OpConstant %float 1
    %4 = OpConstantComposite %v2float %float_1 %float_1
    %mat2v2float = OpTypeMatrix %v2float 2
    %6 = OpConstantComposite %mat2v2float %4 %4
    %7 = OpSpecConstant %float 0
    %8 = OpSpecConstantComposite %v2float %float_1 %7)"));
}

TEST(Builder, DoesNotHandOutWhatWasErasedOrChanged) {
  Module module;
  Builder build(module);
  const Id type = build.uint_type();
  module.erase(module.section(spirv::Section::globals), module.at(build.constant(type, 1)));
  build.replace(module.at(build.constant(type, 2)), Op::OpConstant, {3});
  EXPECT_EQ(module.scalar_constant_bits(build.constant(type, 1)), 1);
  EXPECT_EQ(module.scalar_constant_bits(build.constant(type, 2)), 2);
}

TEST(Builder, InsertsAndReplacesInTheMiddleOfABlock) {
  Module module = compute_module("%x = OpConstant %uint 7", "%100 = OpUDiv %uint %x %x");
  Builder build(module);
  spirv::Instruction& divide = module.at(Id{100});
  build.insert_before(module.functions().front().blocks().front(), divide);
  const Id inverted = build.emit(Op::OpNot, divide.type(), {divide.id_operand(0)});
  build.replace(divide, Op::OpShiftRightLogical, {inverted, build.constant(divide.type(), 3)});
  EXPECT_THAT(listing(module),
              HasSubstr("%101 = OpNot %uint %uint_7\n%100 = OpShiftRightLogical %uint %101 %uint_3\nOpReturn\n"));
  EXPECT_EQ(error_of(spirv::validate(module)), "no error");
}

}  // namespace
}  // namespace lanewise::test
