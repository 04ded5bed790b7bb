#include <gmock/gmock.h>

#include "support/passes.h"

namespace lanewise::test {
namespace {

using testing::HasSubstr;
using testing::Not;

spirv::Module with_locals(std::string_view body) {
  return compute_module(R"(
    %one = OpConstant %uint 1  %two = OpConstant %uint 2  %yes = OpConstantTrue %bool
    %pair = OpTypeArray %uint %two
    %to_uint = OpTypePointer Function %uint  %to_pair = OpTypePointer Function %pair
  )",
                        body);
}

std::string promoted(std::string_view body) {
  const std::string text = listing(after_pass(passes::promote_variables, with_locals(body)));
  EXPECT_THAT(text, Not(HasSubstr("OpVariable")));
  return text;
}

TEST(PromoteVariables, JoinsAStoreAndTheInitialiserInAPhi) {
  EXPECT_THAT(promoted(R"(
    %x = OpVariable %to_uint Function %one
    OpSelectionMerge %join None  OpBranchConditional %yes %then %join
    %then = OpLabel  OpStore %x %two  OpBranch %join
    %join = OpLabel  %v = OpLoad %uint %x  %w = OpIAdd %uint %v %v
  )"),
              testing::ContainsRegex("OpPhi %uint %uint_1 %[a-z0-9_]+ %uint_2 %"));
}

TEST(PromoteVariables, MakesNoPhiThatNothingLoads) {
  EXPECT_THAT(promoted(R"(
    %x = OpVariable %to_uint Function %one
    OpSelectionMerge %join None  OpBranchConditional %yes %then %join
    %then = OpLabel  %v = OpLoad %uint %x  OpStore %x %two  OpBranch %join
    %join = OpLabel
  )"),
              Not(HasSubstr("OpPhi")));
}

TEST(PromoteVariables, TurnsConstantChainsIntoInsertsAndExtracts) {
  EXPECT_THAT(promoted(R"(
    %x = OpVariable %to_pair Function
    %p = OpAccessChain %to_uint %x %one  OpStore %p %two  %v = OpLoad %uint %p
  )"),
              testing::ContainsRegex(
                  "OpCompositeInsert %[a-z0-9_]+ %uint_2 %[0-9]+ 1\n.*OpCompositeExtract %uint %[0-9]+ 1\n"));
}

TEST(PromoteVariables, LeavesVolatileVariableAndOutOfBoundsAccessesAlone) {
  EXPECT_TRUE(unchanged_by(passes::promote_variables, with_locals(R"(
    %x = OpVariable %to_uint Function  %y = OpVariable %to_pair Function  %z = OpVariable %to_pair Function
    %i = OpLoad %uint %x Volatile
    %p = OpAccessChain %to_uint %y %i  OpStore %p %one
    %q = OpAccessChain %to_uint %z %two  OpStore %q %one
  )")));
}

}  // namespace
}  // namespace lanewise::test
