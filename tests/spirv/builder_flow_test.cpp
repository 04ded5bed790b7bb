// The builder's control flow, and the calls that it refuses. What the code computes is tested on the reference device.
#include <gmock/gmock.h>

#include "support/building.h"

namespace lanewise::test {
namespace {

using spirv::Builder;
using spirv::Id;
using spv::Op;
using testing::HasSubstr;

Id truth(Builder& build) { return build.constant(build.bool_type(), true); }

std::string verdict_on(const std::function<void(Builder&)>& code) {
  Draft draft;
  code(draft.build);
  return draft.verdict();
}

TEST(BuilderFlow, NestsEveryConstructWithEveryExit) {
  Draft draft;
  Builder& build = draft.build;
  const auto choose = [&] {
    build.switch_(build.constant(build.int_type(64), 1),
                  {{.values = {-1, int64_t{1} << 40}, .body = [&] { build.continue_(); }},
                   {.values = {2}, .falls_through = true},
                   {.body = [&] { build.if_(truth(build), [&] { build.break_(); }); }, .falls_through = true},
                   {.values = {3}, .body = [&] { build.loop({.body = [&] { build.return_(); }}); }}});
    build.if_(truth(build), [&] { build.break_(); }, [&] { build.continue_(); });
  };
  build.loop({.condition = [&] { return truth(build); },
              .body = choose,
              .step = [&] { build.if_(truth(build), {}); },
              .repeat_if = [&] { return truth(build); }});
  EXPECT_EQ(draft.verdict(), "no error");
}

TEST(BuilderFlow, EndsABlockThatNothingReaches) {
  Draft draft;
  Builder& build = draft.build;
  build.return_();
  build.begin_function(build.bool_type());
  const auto leave = [&] { build.return_(truth(build)); };
  build.if_(truth(build), leave, [&] { build.if_(truth(build), leave, leave); });
  build.append_to(draft.main.blocks().front());
  EXPECT_EQ(draft.verdict(), "no error");
  EXPECT_THAT(listing(draft.module), HasSubstr("OpUnreachable\nOpFunctionEnd"));
}

TEST(BuilderFlow, RefusesAReachedBlockWithNoEnd) {
  Draft draft;
  draft.build.if_(truth(draft.build), [&] { draft.build.return_(); });
  EXPECT_THAT(error_of(draft.build.finish()), HasSubstr("does not end in a branch or a return"));
}

TEST(BuilderFlow, LeavesASideThatReturnsOutOfAPhi) {
  Draft draft;
  Builder& build = draft.build;
  const spirv::BranchEnds ends = build.if_(truth(build), [&] { build.return_(); });
  build.not_(truth(build));
  const Id phi = build.phi(build.bool_type(), {{truth(build), ends.if_false}});
  build.add_incoming(phi, {truth(build), ends.if_true});
  EXPECT_EQ(draft.module.at(phi).operand_count(), 2U);
  EXPECT_EQ(draft.verdict(), "no error");
}

TEST(BuilderFlow, RefusesMisplacedControlFlow) {
  EXPECT_THAT(verdict_on([](Builder& b) { b.break_(); }), HasSubstr("break_() is outside"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.loop({.step = [&] { b.continue_(); }}); }),
              HasSubstr("continue_() is outside"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.loop({.phis = [&] { b.if_(truth(b), {}); }}); }),
              HasSubstr("loop's header"));
  EXPECT_THAT(verdict_on([](Builder& b) {
                b.return_();
                b.not_(truth(b));
              }),
              HasSubstr("OpLogicalNot comes after the OpReturn"));
}

TEST(BuilderFlow, RefusesASwitchThatCannotBeRight) {
  const auto with = [](const std::vector<spirv::SwitchCase>& cases) {
    return verdict_on([&](Builder& build) { build.switch_(build.uint_constant(0), cases); });
  };
  EXPECT_THAT(with({{}, {}}), HasSubstr("a switch has two defaults"));
  EXPECT_THAT(with({{.values = {0xFFFFFFFF, -1}}}), HasSubstr("a switch has the case -1 twice"));
  EXPECT_THAT(with({{.values = {int64_t{1} << 32}}}),
              HasSubstr("the case 4294967296 does not fit the selector's 32 bits"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.switch_(truth(b), {}); }), HasSubstr("is not an integer"));
}

TEST(BuilderMistakes, NameTheFirstCallThatCannotBeRight) {
  EXPECT_THAT(verdict_on([](Builder& b) { b.negate(b.load(truth(b))); }), HasSubstr("is not a pointer"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.add(b.int_constant(1), b.float_constant(1)); }),
              HasSubstr("add() needs operands of one type"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.not_(b.float_constant(1)); }), HasSubstr("not_() cannot take"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.constant(b.int_type(), 0.5); }), HasSubstr("needs a floating-point type"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.emit(Op::OpIAdd, b.int_type(), {b.int_constant(1)}); }),
              HasSubstr("OpIAdd lacks an operand"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.spec_constant(b.vector_type(b.int_type(), 2), 0, 0); }),
              HasSubstr("is not a scalar type"));
  EXPECT_THAT(verdict_on([](Builder& b) { b.call(b.module().functions().front().id(), {truth(b)}); }),
              HasSubstr("the arguments do not match"));
  EXPECT_THAT(
      verdict_on([](Builder& b) { b.extract(b.null_constant(b.array_type(b.int_type(), b.uint_constant(2))), {2}); }),
      HasSubstr("the index 2 selects no part"));
}

TEST(BuilderMistakes, EndTheProgramIfNobodyAsks) { EXPECT_DEATH(Draft().build.break_(), "break_.. is outside"); }

TEST(BuilderTypes, ConvertBetweenEveryPairOfScalarsAndOfVectors) {
  Draft draft;
  Builder& build = draft.build;
  std::vector<Id> types = {build.bool_type(), build.int_type(8), build.uint_type(8)};
  for (const uint32_t bits : {16U, 32U, 64U})
    types.insert(types.end(), {build.int_type(bits), build.uint_type(bits), build.float_type(bits)});
  for (const Id from : types) {
    for (const Id to : types) {
      EXPECT_EQ(build.type_of(build.convert(to, build.constant(from, 1))), to);
      build.convert(build.vector_type(to, 3), build.constant(build.vector_type(from, 3), 1));
    }
  }
  EXPECT_EQ(draft.verdict(), "no error");
}

TEST(BuilderTypes, GiveProductsTheShapesOfLinearAlgebra) {
  Draft draft;
  Builder& build = draft.build;
  const auto vector = [&](uint32_t size) { return build.vector_type(build.float_type(), size); };
  const auto matrix = [&](uint32_t rows, uint32_t columns) { return build.matrix_type(vector(rows), columns); };
  const auto product = [&](Id a, Id b) {
    return build.type_of(build.multiply(build.undefined(a), build.undefined(b)));
  };
  EXPECT_EQ(product(matrix(2, 3), vector(3)), vector(2));
  EXPECT_EQ(product(vector(2), matrix(2, 3)), vector(3));
  EXPECT_EQ(product(matrix(2, 3), matrix(3, 4)), matrix(2, 4));
  EXPECT_EQ(product(build.float_type(), matrix(2, 3)), matrix(2, 3));
  EXPECT_EQ(product(build.float_type(), vector(4)), vector(4));
  EXPECT_EQ(draft.verdict(), "no error");
}

}  // namespace
}  // namespace lanewise::test
