#include <gmock/gmock.h>

#include "support/modules.h"
#include "support/sample.h"

namespace lanewise::test {
namespace {

using spirv::Id;
using spirv::Module;
using spirv::Section;
using spv::Decoration;
using spv::Op;

Module sample() { return must(read_assembly(sample_assembly)); }

TEST(Module, FindsDefinitionsNamesAndDecorations) {
  const Module module = sample();
  const Id data = id_named(module, "data");
  EXPECT_EQ(module.at(data).opcode(), Op::OpVariable);
  EXPECT_EQ(module.find(Id{module.id_bound()}), nullptr);
  EXPECT_EQ(module.describe(data), "'data'");
  EXPECT_EQ(module.describe(Id{7}), "%7");
  EXPECT_EQ(module.decoration(data, Decoration::Binding).value().front(), 1U);
  EXPECT_FALSE(module.decoration(data, Decoration::Block));
  EXPECT_TRUE(module.member_decoration(id_named(module, "Data"), 0, Decoration::Offset));
  EXPECT_FALSE(module.decoration(id_named(module, "Data"), Decoration::Offset));
  EXPECT_TRUE(module.has_capability(spv::Capability::Int64));
  EXPECT_FALSE(module.has_capability(spv::Capability::Float64));
}

TEST(Module, SeesThroughDecorationGroups) {
  const Module module = must(read_assembly(R"(
    OpDecorate %1 Offset 12  %1 = OpDecorationGroup  OpGroupDecorate %1 %2  OpGroupMemberDecorate %1 %3 1
    %2 = OpTypeBool  %3 = OpTypeStruct %2 %2)"));
  EXPECT_EQ(module.decoration(Id{2}, Decoration::Offset).value().front(), 12U);
  EXPECT_EQ(module.member_decoration(Id{3}, 1, Decoration::Offset).value().front(), 12U);
  EXPECT_FALSE(module.member_decoration(Id{3}, 0, Decoration::Offset));
}

TEST(Module, SplitsAFunctionIntoBlocks) {
  const Module module = sample();
  const std::list<spirv::Block>& blocks = module.function(id_named(module, "main")).blocks();
  ASSERT_EQ(blocks.size(), 3U);
  EXPECT_EQ(blocks.front().merge()->id_operand(0), blocks.back().id());
  EXPECT_EQ(blocks.front().terminator().opcode(), Op::OpSwitch);
  EXPECT_EQ(blocks.back().merge(), nullptr);
}

TEST(Module, PlacesAnInstructionByTheDebugLineOfItsOwnBlock) {
  const Module module = sample();
  const Location access = module.location_of(module.at(Id{7}));
  EXPECT_EQ(access.source->name, "a \"b\\c\".comp");
  EXPECT_EQ(std::pair(access.line, access.column), std::pair(12U, 5U));
  EXPECT_EQ(module.location_of(module.at(Id{10})).source->name, "a.spvasm");
}

TEST(Module, KeepsItsLookUpsInStepWithChanges) {
  Module module = must(read_assembly("OpName %1 \"one\" OpDecorate %1 SpecId 5 %1 = OpTypeBool %2 = OpTypeVoid"));
  module.set_operand(*module.section(Section::annotations).first(), 0, Id{2});
  EXPECT_FALSE(module.decoration(Id{1}, Decoration::SpecId));
  EXPECT_TRUE(module.decoration(Id{2}, Decoration::SpecId));

  spirv::Instruction& name = *module.section(Section::debug).first();
  module.replace(name, Op::OpName, spirv::Operands{Id{1}}.add_string("a longer name"));
  EXPECT_EQ(module.name(Id{1}), "a longer name");

  module.erase(module.section(Section::debug), name);
  module.erase(module.section(Section::globals), module.at(Id{1}));
  EXPECT_EQ(module.name(Id{1}), "");
  EXPECT_EQ(module.find(Id{1}), nullptr);
  EXPECT_EQ(listing(module), "OpDecorate %void SpecId 5\n%void = OpTypeVoid\n");
}

TEST(Module, AddsAStringBeforeTheNames) {
  Module module = must(read_assembly("OpName %1 \"t\" %1 = OpTypeBool"));
  module.add_to_section(module.create(Op::OpString, Id::none, module.new_id(), spirv::Operands().add_string("four")));
  EXPECT_EQ(listing(module), "%2 = OpString \"four\"\nOpName %t \"t\"\n%t = OpTypeBool\n");
}

TEST(Module, ACloneSharesNothingWithItsOriginal) {
  std::optional<Module> original = sample();
  const Words words = spirv::write_binary(*original);
  const Module copy = original->clone();
  original->set_operand(original->at(Id{4}), 0, 99);
  original.reset();
  EXPECT_EQ(spirv::write_binary(copy), words);
  EXPECT_EQ(copy.name(id_named(copy, "data")), "data");
}

}  // namespace
}  // namespace lanewise::test
