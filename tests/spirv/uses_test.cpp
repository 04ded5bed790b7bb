// Uses, and the walks that change nothing.
#include <gmock/gmock.h>

#include <lanewise/spirv/uses.h>
#include <lanewise/spirv/visitor.h>

#include "support/building.h"

namespace lanewise::test {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Op;

// The literal 100 is no use of %100.
spirv::Module chain_of_sums() {
  return compute_module("OpName %101 \"sum\"\n%100 = OpConstant %uint 100",
                        "%101 = OpIAdd %uint %100 %100  %102 = OpIAdd %uint %101 %100  %103 = OpNot %uint %102");
}

TEST(Uses, AreInTheOrderOfABinary) {
  spirv::Module module = chain_of_sums();
  const spirv::Uses uses(module);
  std::vector<std::pair<Id, size_t>> found;
  for (const spirv::Use& use : uses.of(Id{100})) found.emplace_back(use.user->result(), use.operand);
  EXPECT_EQ(found, (decltype(found){{Id{101}, 0}, {Id{101}, 1}, {Id{102}, 1}}));
  EXPECT_EQ(uses.of(Id{101}).front().user->opcode(), Op::OpName);
  EXPECT_EQ(uses.of(module.at(Id{100}).type()).front().operand, spirv::Use::as_type);
  EXPECT_TRUE(uses.of(Id{103}).empty());
  EXPECT_TRUE(uses.of(Id{9999}).empty());
}

TEST(Uses, AreReplacedAlongChainsAndNamesStay) {
  spirv::Module module = chain_of_sums();
  spirv::replace_uses(module, {{Id{102}, Id{101}}, {Id{101}, Id{100}}});
  EXPECT_EQ(module.at(Id{103}).id_operand(0), Id{100});
  EXPECT_EQ(module.find_named("sum"), Id{101});
  EXPECT_EQ(error_of(spirv::validate(module)), "no error");
}

TEST(Uses, OfTwoVariablesBecomeOneEntryInAnInterface) {
  Draft draft;
  const Id first = draft.build.global_variable(spv::StorageClass::Private, draft.build.int_type());
  const Id second = draft.build.global_variable(spv::StorageClass::Private, draft.build.int_type());
  draft.build.store(first, draft.build.load(second));
  ASSERT_EQ(draft.verdict(), "no error");
  spirv::replace_uses(draft.module, {{second, first}});
  EXPECT_EQ(error_of(spirv::validate(draft.module)), "no error");
}

TEST(Visitor, WalksInTheOrderOfABinaryAndSkipsWhatAnOverrideLeaves) {
  struct Recorder : spirv::Visitor {
    void visit_block(const spirv::Block& block) override {
      if (enters_blocks) Visitor::visit_block(block);
    }
    void visit_instruction(const Instruction& instruction) override { seen.push_back(&instruction); }

    bool enters_blocks = true;
    std::vector<const Instruction*> seen;
  };
  const spirv::Module module = chain_of_sums();
  std::vector<const Instruction*> all;
  spirv::visit_each(module, [&](const Instruction& each) { all.push_back(&each); });
  Recorder whole;
  whole.visit_module(module);
  EXPECT_EQ(whole.seen, all);
  Recorder shallow;
  shallow.enters_blocks = false;
  shallow.visit_module(module);
  EXPECT_EQ(shallow.seen.size(), all.size() - 5);
  std::vector<Id> sums;
  spirv::visit_each(module, Op::OpIAdd, [&](const Instruction& sum) { sums.push_back(sum.result()); });
  EXPECT_THAT(sums, testing::ElementsAre(Id{101}, Id{102}));
}

}  // namespace
}  // namespace lanewise::test
