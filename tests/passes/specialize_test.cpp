#include "passes/specialize.h"

#include <gmock/gmock.h>

#include <lanewise/passes.h>
#include <lanewise/spirv/reflect.h>

#include "support/modules.h"
#include "support/property.h"

namespace lanewise::test {
namespace {

using passes::specialize;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

using Values = std::map<uint32_t, uint64_t>;

std::string after(std::string_view declarations, const Values& values) {
  spirv::Module module = compute_module(declarations);
  must(specialize(module, values));
  must(spirv::validate(module));
  EXPECT_THAT(listing(module), Not(HasSubstr("Spec")));
  return listing(module, spirv::IdStyle::numeric);
}

TEST(Specialize, GivesEachConstantItsValueOrItsDefault) {
  EXPECT_THAT(after(R"(
    OpDecorate %101 SpecId 1  OpDecorate %102 SpecId 2  OpDecorate %104 SpecId 3
    %100 = OpTypeInt 16 1
    %101 = OpSpecConstant %100 5
    %102 = OpSpecConstant %100 6
    %103 = OpTypeInt 64 0
    %104 = OpSpecConstant %103 7)",
                    {{1, 0xFFFE}, {3, 0x100000000}, {99, 1}}),
              HasSubstr(unindented(R"(
    %101 = OpConstant %100 -2
    %102 = OpConstant %100 6
    %103 = OpTypeInt 64 0
    %104 = OpConstant %103 4294967296)")));
}

TEST(Specialize, TakesAnyValueButZeroAsTrue) {
  const char* flag = "OpDecorate %100 SpecId 0\n%100 = OpSpecConstantFalse %bool";
  EXPECT_THAT(after(flag, {{0, 2}}), HasSubstr("%100 = OpConstantTrue"));
  EXPECT_THAT(after(flag, {{0, 0}}), HasSubstr("%100 = OpConstantFalse"));
}

TEST(Specialize, DeclaresThePartsOfAComputedVectorBeforeIt) {
  EXPECT_THAT(after(R"(
    OpDecorate %102 SpecId 0
    %100 = OpTypeInt 8 0
    %101 = OpTypeVector %100 2
    %102 = OpSpecConstant %100 1
    %103 = OpSpecConstantComposite %101 %102 %102
    %104 = OpSpecConstantOp %101 IMul %103 %103)",
                    {{0, 17}}),
              HasSubstr(unindented(R"(
    %103 = OpConstantComposite %101 %102 %102
    %105 = OpConstant %100 33
    %106 = OpConstant %100 33
    %104 = OpConstantComposite %101 %105 %106)")));
}

TEST(Specialize, ChangesWorkgroupSizesAndArrayLengths) {
  for (const char* env : {"vulkan1.0", "vulkan1.3"}) {
    spirv::Module module = compile_glsl(R"(#version 450
      layout(local_size_x_id = 0, local_size_y = 2) in;
      layout(constant_id = 1) const int rows = 1;
      shared float tile[rows * 2 + 1];
      void main() { tile[0] = 0; })",
                                        {.env = spirv::parse_target_env(env).value()});
    must(specialize(module, {{0, 16}, {1, 5}}));
    must(spirv::validate(module));
    EXPECT_THAT(spirv::entry_points(module).at(0).workgroup_size, ElementsAre(16, 2, 1)) << env;
    const spirv::Id tile = module.at(module.at(id_named(module, "tile")).type()).id_operand(1);
    EXPECT_EQ(spirv::Layout(module, tile, spirv::Packing::tight).part_count(), 11U) << env;
  }
}

TEST(Specialize, RefusesALengthThatTheArraysUsesDoNotFit) {
  const auto fault = [](std::string_view body, uint64_t length) {
    spirv::Module module = compute_module(R"(
      OpName %n "n"
      OpDecorate %n SpecId 0
      %n = OpSpecConstant %int 2  %array = OpTypeArray %int %n  %zeros = OpConstantNull %array)",
                                          body);
    return error_of(specialize(module, {{0, length}}));
  };
  EXPECT_THAT(fault("", 0), EndsWith("the array length 'n' is 0 once specialised, and must be at least 1"));
  EXPECT_THAT(fault("", 0xFFFFFFFF),
              EndsWith("the array length 'n' is negative once specialised, and must be at least 1"));
  EXPECT_THAT(fault("%x = OpCompositeExtract %int %zeros 1", 1),
              EndsWith("index 1 is past the end of an array of length 1 once specialised"));
  EXPECT_THAT(fault("%x = OpCompositeConstruct %array %n %n", 3),
              EndsWith("an array of length 3 once specialised is given 2 elements"));
  EXPECT_EQ(fault("%x = OpCompositeExtract %int %zeros 1", 2), "no error");
}

TEST(Specialize, CanGiveAnEmptyArrayOneElement) {
  spirv::Module module = compute_module(R"(
      OpName %array "array"
      OpDecorate %n SpecId 0
      %n = OpSpecConstant %int 2  %array = OpTypeArray %int %n)",
                                        "");
  must(specialize(module, {{0, 0}}, spirv::Id::none, passes::EmptyArrays::given_one_element));
  must(spirv::validate(module));
  EXPECT_EQ(spirv::Layout(module, id_named(module, "array"), spirv::Packing::tight).part_count(), 1U);
}

TEST(Specialize, ComputesWhatCppComputes) {
  const spirv::Module original = compile_glsl(R"(#version 450
    layout(constant_id = 0) const uint a = 0;
    layout(constant_id = 1) const uint b = 0;
    const uint c = (a * b + (a >> (b & 31u))) ^ ~(a / (b | 1u));
    const uint d = int(a) < int(b) ? c - a : c % (a | 1u);
    void main() { uint x = d; })");
  for_all([&] {
    const auto a = any_bits<uint32_t>();
    const auto b = any_bits<uint32_t>();
    const uint32_t c = (a * b + (a >> (b & 31))) ^ ~(a / (b | 1));
    const uint32_t d = static_cast<int32_t>(a) < static_cast<int32_t>(b) ? c - a : c % (a | 1);
    spirv::Module module = original.clone();
    must(specialize(module, {{0, a}, {1, b}}));
    RC_ASSERT(module.scalar_constant_bits(id_named(module, "d")).value() == d);
  });
}

}  // namespace
}  // namespace lanewise::test
