#include <gmock/gmock.h>

#include <lanewise/spirv/constants.h>

#include "base/error.h"
#include "support/modules.h"

namespace lanewise::test {
namespace {

using spirv::Constants;
using testing::ElementsAre;
using testing::EndsWith;

Result<Constants> evaluate(std::string_view operation) {
  return Constants::evaluate(compute_module(fmt::format(R"(
    %char = OpTypeInt 8 1  %long = OpTypeInt 64 1  %half = OpTypeFloat 16  %double = OpTypeFloat 64
    %pair = OpTypeVector %int 2  %flags = OpTypeVector %bool 2
    %zero = OpConstant %int 0  %two = OpConstant %int 2  %seven = OpConstant %int 7  %n33 = OpConstant %int 33
    %minus_one = OpConstant %int -1  %minus_seven = OpConstant %int -7  %least = OpConstant %int -2147483648
    %minus_three = OpConstant %char -3  %least_long = OpConstant %long 0x8000000000000000
    %minus_one_long = OpConstant %long -1
    %tenth = OpConstant %float 0.1  %tiny = OpConstant %float -1e-6
    %past_tie = OpConstant %double 0x1.0020000001p+0
    %yes = OpConstantTrue %bool  %no = OpConstantFalse %bool  %yes_no = OpConstantComposite %flags %yes %no
    %two_seven = OpConstantComposite %pair %two %seven  %zeros = OpConstantNull %pair
    %100 = OpSpecConstantOp {})",
                                                        operation)));
}

// Of a scalar, or of each component of a vector.
std::vector<uint64_t> bits_of(std::string_view operation) {
  const Constants constants = must(evaluate(operation));
  const spirv::Constant& value = *constants.find(spirv::Id{100});
  if (value.parts.empty()) return {value.bits};
  return {value.parts.at(0)->bits, value.parts.at(1)->bits};
}

void expect_scalars(std::initializer_list<std::pair<const char*, uint64_t>> cases) {
  for (const auto& [operation, expected] : cases) EXPECT_THAT(bits_of(operation), ElementsAre(expected)) << operation;
}

TEST(Constants, WorksOutIntegerOperations) {
  expect_scalars({
      {"%int IAdd %minus_one %two", 1},
      {"%int ISub %two %seven", 0xFFFFFFFB},
      {"%int IMul %least %two", 0},
      {"%int SNegate %seven", 0xFFFFFFF9},
      {"%int UDiv %minus_seven %two", 0x7FFFFFFC},
      {"%int UMod %minus_seven %seven", 4},
      {"%int SDiv %minus_seven %two", 0xFFFFFFFD},
      {"%int SRem %minus_seven %two", 0xFFFFFFFF},
      {"%int SMod %minus_seven %two", 1},
      {"%int SMod %two %minus_seven", 0xFFFFFFFB},
      {"%int ShiftRightLogical %least %two", 0x20000000},
      {"%int ShiftRightArithmetic %least %two", 0xE0000000},
      {"%int BitwiseAnd %seven %n33", 1},
      {"%int BitwiseOr %seven %n33", 39},
      {"%int BitwiseXor %seven %n33", 38},
      {"%char Not %minus_three", 2},
  });
}

TEST(Constants, ComparesBySignOrWithout) {
  const std::pair<const char*, std::array<uint64_t, 2>> cases[] = {
      {"IEqual", {0, 1}},       {"INotEqual", {1, 0}},         {"SLessThan", {1, 0}}, {"SLessThanEqual", {1, 1}},
      {"SGreaterThan", {0, 0}}, {"SGreaterThanEqual", {0, 1}}, {"ULessThan", {0, 0}}, {"ULessThanEqual", {0, 1}},
      {"UGreaterThan", {1, 0}}, {"UGreaterThanEqual", {1, 1}},
  };
  for (const auto& [name, expected] : cases) {
    EXPECT_THAT(bits_of(fmt::format("%bool {} %minus_one %two", name)), ElementsAre(expected[0])) << name;
    EXPECT_THAT(bits_of(fmt::format("%bool {} %two %two", name)), ElementsAre(expected[1])) << name;
  }
}

TEST(Constants, WorksOutLogicAndConversions) {
  expect_scalars({
      {"%bool LogicalNot %yes", 0},
      {"%bool LogicalOr %no %yes", 1},
      {"%bool LogicalAnd %no %yes", 0},
      {"%int Select %no %two %seven", 7},
      {"%long SConvert %minus_three", 0xFFFFFFFFFFFFFFFD},
      {"%char SConvert %minus_seven", 0xF9},
      {"%double FConvert %tenth", 0x3FB99999A0000000},
      {"%half FConvert %past_tie", 0x3C01},  // rounding to a float on the way would make it a tie
      {"%float QuantizeToF16 %tenth", 0x3DCCC000},
      {"%float QuantizeToF16 %tiny", 0x80000000},
  });
}

TEST(Constants, NeverTraps) {
  expect_scalars({
      {"%int SDiv %seven %zero", 0},
      {"%int UMod %seven %zero", 0},
      {"%int SDiv %least %minus_one", 0x80000000},
      {"%long SDiv %least_long %minus_one_long", 0x8000000000000000},
      {"%long SMod %least_long %minus_one_long", 0},
      {"%int ShiftLeftLogical %seven %n33", 14},
  });
}

TEST(Constants, WorksOnVectorsAndNulls) {
  EXPECT_THAT(bits_of("%pair IMul %two_seven %two_seven"), ElementsAre(4, 49));
  EXPECT_THAT(bits_of("%pair Select %yes_no %zeros %two_seven"), ElementsAre(0, 7));
  EXPECT_THAT(bits_of("%pair VectorShuffle %zeros %two_seven 3 0xFFFFFFFF"), ElementsAre(7, 0));
  EXPECT_THAT(bits_of("%pair CompositeInsert %seven %zeros 1"), ElementsAre(0, 7));
  EXPECT_THAT(bits_of("%int CompositeExtract %two_seven 1"), ElementsAre(7));
}

TEST(Constants, CallsAnOperationOfAnExtensionUnsupported) {
  const spirv::Module module =
      must(read_assembly("%uint = OpTypeInt 32 0\n%length = OpSpecConstantOp %uint CooperativeMatrixLengthNV %uint"));
  const auto constants = spirv::Constants::evaluate(module, {});
  EXPECT_EQ(error_of(constants), "a.spvasm:2: error: OpCooperativeMatrixLengthNV is not supported");
  EXPECT_EQ(constants.error().failure, Failure::unsupported);
}

TEST(Constants, RefusesWhatTheValidatorLetsThrough) {
  EXPECT_THAT(error_of(evaluate("%int CompositeExtract %two_seven 2")),
              EndsWith("the constant %100 takes part 2 of a value that has 2"));
  EXPECT_THAT(error_of(evaluate("%int IAdd %two_seven %two")),
              EndsWith("the constant %100 has an operand of the wrong type"));
  EXPECT_THAT(error_of(evaluate("%float CompositeExtract %two_seven 0")),
              EndsWith("the constant %100 has the wrong result type"));
}

}  // namespace
}  // namespace lanewise::test
