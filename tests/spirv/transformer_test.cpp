#include <gmock/gmock.h>

#include <lanewise/spirv/transformer.h>

#include "support/modules.h"

namespace lanewise::test {
namespace {

using spirv::Builder;
using spirv::Changed;
using spirv::Id;
using spirv::Instruction;
using spv::Op;
using testing::HasSubstr;

// Two phis, and code in the header of a loop of one block.
constexpr const char* tight_loop = R"(
  OpBranch %loop
  %loop = OpLabel
  %100 = OpPhi %uint %x %entry %102 %loop
  %101 = OpPhi %bool %yes %entry %yes %loop
  %102 = OpNot %uint %100
  OpLoopMerge %done %loop None
  OpBranchConditional %101 %loop %done
  %done = OpLabel
  %103 = OpPhi %uint %102 %loop)";

struct Edited {
  explicit Edited(std::string_view body)
      : module(compute_module("%x = OpConstant %uint 7\n%yes = OpConstantTrue %bool", body)) {}

  std::string verdict() {
    const Result<Changed> changed = edit.run();
    return changed ? error_of(spirv::validate(module)) : error_of(changed);
  }

  spirv::Module module;
  spirv::Transformer edit{module};
};

TEST(Transformer, InsertsAndReplacesWithoutVisitingWhatItAdds) {
  Edited it("%100 = OpNot %uint %x");
  it.edit.on(Op::OpNot, [&](Instruction& found) {
    it.edit.replace(Op::OpSNegate, {it.edit.before().not_(found.id_operand(0))});
    it.edit.after().not_(found.result());
  });
  EXPECT_EQ(it.verdict(), "no error");
  EXPECT_THAT(listing(it.module),
              HasSubstr("%101 = OpNot %uint %uint_7\n%100 = OpSNegate %uint %101\n%102 = OpNot %uint %100\n"));
}

TEST(Transformer, ReportsOnlyRealChanges) {
  Edited it("%100 = OpNot %uint %x");
  it.edit.on_other([&](Instruction&) { it.edit.before().uint_constant(7); });
  EXPECT_EQ(must(it.edit.run()), Changed::no);
  it.edit.builder().require(spv::Capability::ImageQuery);
  EXPECT_EQ(must(it.edit.run()), Changed::yes);
  EXPECT_EQ(must(it.edit.run()), Changed::no);
}

TEST(Transformer, LetsLaterHooksAndSwitchesUseAReplacedValue) {
  Edited it(R"(%100 = OpCopyObject %uint %x  %101 = OpCopyObject %uint %100  %102 = OpNot %uint %101
               OpSelectionMerge %end None  OpSwitch %101 %end 1 %end  %end = OpLabel)");
  it.edit.builder().name(Id{100}, "copy");
  it.edit.on(Op::OpCopyObject, [&](Instruction& copy) { it.edit.replace_with(copy.id_operand(0)); });
  it.edit.on(Op::OpNot,
             [&](Instruction& found) { it.edit.replace_with(it.edit.before().negate(found.id_operand(0))); });
  EXPECT_EQ(it.verdict(), "no error");
  EXPECT_THAT(listing(it.module),
              testing::AllOf(HasSubstr("OpSNegate %uint %uint_7\n"), HasSubstr("OpSwitch %uint_7")));
  EXPECT_EQ(it.module.find(Id{100}), nullptr);
  EXPECT_EQ(it.module.find_named("copy"), Id::none);
}

TEST(Transformer, RefusesToLeaveAUseWithNoDefinition) {
  const auto with = [](const std::function<void(spirv::Transformer&)>& hook) {
    Edited it("%100 = OpNot %uint %x  OpSelectionMerge %end None  OpSwitch %100 %end 1 %end  %end = OpLabel");
    it.edit.on(Op::OpNot, [&](Instruction&) { hook(it.edit); });
    return it.verdict();
  };
  EXPECT_THAT(with([](auto& edit) { edit.remove(); }), HasSubstr("%100 was removed, but an OpSwitch still uses it"));
  EXPECT_THAT(with([](auto& edit) { edit.replace_with(edit.after().negate(Id{100})); }),
              HasSubstr("an OpSNegate uses the value that it replaces"));
  EXPECT_THAT(with([](auto& edit) { edit.replace_with(edit.before().int_constant(1)); }), HasSubstr("of another type"));
}

TEST(Transformer, KeepsTheOrderOfWhatItAddsAfterPhis) {
  Edited it(tight_loop);
  it.edit.on(Op::OpPhi, [&](Instruction& phi) {
    const Id first = it.edit.before().not_(phi.result());
    const Id second = it.edit.after().not_(first);
    it.edit.after().not_(second);
  });
  EXPECT_EQ(it.verdict(), "no error");
}

TEST(Transformer, AddsControlFlowAroundEveryInstructionEvenInALoopsHeader) {
  Edited it(tight_loop);
  const Id one = it.edit.builder().uint_constant(1);
  int visits = 0;
  it.edit.on_other([&](Instruction& found) {
    ++visits;
    it.edit.before().for_range(one, one, [&](Id index) { it.edit.before().not_(index); });
    if (found.result() == Id::none) return;
    Builder& build = it.edit.after();
    build.if_(build.equal(found.result(), found.result()), {});
  });
  EXPECT_EQ(it.verdict(), "no error");
  EXPECT_EQ(visits, 8);
}

TEST(Transformer, AddsCodeAfterTheLastInstructionOfAHeaderThatItSplit) {
  Edited it(tight_loop);
  it.edit.on(Op::OpNot, [&](Instruction& found) {
    const Id one = it.edit.builder().uint_constant(1);
    it.edit.before().for_range(one, one, [](Id) {});
    it.edit.after().negate(found.result());
  });
  EXPECT_EQ(it.verdict(), "no error");
  EXPECT_THAT(listing(it.module), HasSubstr("OpSNegate %uint %102\nOpBranchConditional %101"));
}

TEST(Transformer, SkipsWhatAnEarlierHookErased) {
  Edited it("OpNop OpNop");
  int visits = 0;
  it.edit.on(Op::OpNop, [&](Instruction& found) {
    if (++visits == 1) it.module.erase(it.edit.block()->instructions(), *found.next());
  });
  EXPECT_EQ(it.verdict(), "no error");
  EXPECT_EQ(visits, 1);
}

TEST(Transformer, ListsTheVariablesThatHooksUse) {
  Edited it("");
  it.module.set_version(spirv::version_word(1, 4));
  const Id buffer = it.edit.builder().storage_buffer(0, 0, {{"count", it.edit.builder().uint_type()}});
  it.edit.on(Op::OpReturn, [&](Instruction&) { it.edit.before().load(buffer); });
  EXPECT_EQ(it.verdict(), "no error");
  EXPECT_EQ(Id{it.module.section(spirv::Section::entry_points).first()->operands().back()}, buffer);
}

}  // namespace
}  // namespace lanewise::test
