#include <gmock/gmock.h>

#include <lanewise/pass.h>

#include "base/error.h"
#include "support/modules.h"

namespace lanewise::test {
namespace {

using spirv::Builder;
using spirv::Changed;
using spirv::Instruction;
using spirv::Module;
using spv::Op;
using testing::HasSubstr;

Module two_nots() {
  return compute_module("%x = OpConstant %uint 7", "%100 = OpNot %uint %x  %101 = OpNot %uint %100");
}

spirv::Pass turn(Op from, Op to, Changed report = Changed::yes) {
  return [=](Module& module) -> Result<Changed> {
    LW_TRY(spirv::rewrite_each(module, from, [&](Builder& build, Instruction& found) {
      build.replace(found, to, {found.id_operand(0)});
      return Changed::yes;
    }));
    return report;
  };
}

TEST(PassQueue, RunsPassesInOrderOnModulesAndOnWords) {
  spirv::PassQueue queue;
  queue.add("first", turn(Op::OpNot, Op::OpSNegate))
      .add("second", turn(Op::OpSNegate, Op::OpBitReverse))
      .validate_each();
  Module module = two_nots();
  const Words words = must(queue.run(spirv::write_binary(module)));
  EXPECT_EQ(must(queue.run(module)), Changed::yes);
  EXPECT_EQ(module.at(spirv::Id{101}).opcode(), Op::OpBitReverse);
  EXPECT_EQ(words, spirv::write_binary(module));
  EXPECT_EQ(must(spirv::PassQueue().run(module)), Changed::no);
  EXPECT_FALSE(queue.run(Words{1, 2, 3}));
}

TEST(PassQueue, NamesThePassThatBreaksTheModuleWhateverItReports) {
  for (const Changed report : {Changed::yes, Changed::no}) {
    spirv::PassQueue queue;
    queue.add("breaker", turn(Op::OpNot, Op::OpFNegate, report)).add("innocent", turn(Op::OpSNegate, Op::OpNot));
    const Words words = spirv::write_binary(two_nots());
    const Words broken = must(queue.run(words));
    EXPECT_EQ(queue.validate_each().run(words).error().diagnostics.back().message,
              "the module was valid before the pass 'breaker'");
    EXPECT_THAT(queue.run(broken).error().to_string(), testing::Not(HasSubstr("the pass")));
  }
}

TEST(PassQueue, StopsAtTheFirstError) {
  int calls = 0;
  const spirv::Pass refuse = [&](Module& module) {
    return spirv::rewrite_each(module, Op::OpNot, [&](Builder&, Instruction&) -> Result<Changed> {
      return error(module.origin(), "refusal {}", ++calls);
    });
  };
  Module module = two_nots();
  EXPECT_EQ(spirv::PassQueue().add("a", refuse).add("b", refuse).run(module).error().to_string(),
            "a.spvasm: error: refusal 1\na.spvasm: note: in the pass 'a'\n");
  EXPECT_EQ(calls, 1);
}

TEST(RewriteEach, ReportsWhatARuleBuiltBeforeItGaveUp) {
  Module module = two_nots();
  const spirv::Rule rule = [](Builder& build, Instruction&) {
    build.uint_constant(8);
    return Changed::no;
  };
  EXPECT_EQ(must(spirv::rewrite_each(module, Op::OpNot, rule)), Changed::yes);
  EXPECT_EQ(must(spirv::rewrite_each(module, Op::OpNot, rule)), Changed::no);
}

}  // namespace
}  // namespace lanewise::test
