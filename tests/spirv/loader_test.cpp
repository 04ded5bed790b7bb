#include <gmock/gmock.h>

#include "base/error.h"
#include "base/limits.h"
#include "support/modules.h"

namespace lanewise::test {
namespace {

using testing::EndsWith;

Result<spirv::Module> read_function(const std::string& rest) {
  return read_assembly("%s = OpString \"s\" %v = OpTypeVoid %t = OpTypeFunction %v %f = OpFunction %v None %t\n" +
                       rest);
}

// Each struct holds the one before, `copies` times.
std::string nested_structs(uint32_t depth, int copies) {
  std::string text = "%t1 = OpTypeBool";
  for (uint32_t level = 2; level <= depth; ++level) {
    text += fmt::format("\n%t{} = OpTypeStruct", level);
    for (int copy = 0; copy < copies; ++copy) text += fmt::format(" %t{}", level - 1);
  }
  return text;
}

TEST(Loader, RefusesFunctionsThatAreNotWhole) {
  const std::pair<const char*, const char*> cases[] = {
      {"%a = OpLabel OpReturn", "the module ends inside a function"},
      {"%a = OpLabel OpFunctionEnd", "the function's last block has no terminator"},
      {"%a = OpLabel %b = OpLabel", "the block before this OpLabel has no terminator"},
      {"%a = OpLabel OpReturn OpReturn", "OpReturn must be inside a block, which starts with OpLabel"},
      {"%a = OpLabel OpName %a \"a\"", "OpName cannot be inside a function"},
      {"OpFunctionEnd OpFunctionEnd", "OpFunctionEnd has no function to end"},
      {"OpFunctionEnd %a = OpLabel", "OpLabel must be inside a function"},
      {"OpFunctionEnd %b = OpTypeBool", "OpTypeBool cannot follow a function"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(error_of(read_function(text)), EndsWith(expected));
}

TEST(Loader, KeepsDebugLinesWhereverTheyAre) {
  const std::string rest = unindented(R"(
    OpLine %1 1 0
    %5 = OpLabel
    OpReturn
    OpNoLine
    OpFunctionEnd
    OpLine %1 2 0)");
  EXPECT_THAT(listing(must(read_assembly(
                  "%1 = OpString \"s\" %2 = OpTypeVoid %3 = OpTypeFunction %2 %4 = OpFunction %2 None %3 " + rest))),
              EndsWith(rest));
}

TEST(Loader, RefusesATypeThatHoldsItself) {
  EXPECT_EQ(error_of(read_assembly("%s = OpTypeStruct %s")),
            "a.spvasm:1:1: error: OpTypeStruct uses a type that is not defined before it");
  EXPECT_EQ(error_of(read_assembly("OpTypeForwardPointer %p PhysicalStorageBuffer %s = OpTypeStruct %p "
                                   "%p = OpTypePointer PhysicalStorageBuffer %s")),
            "no error");
}

TEST(Loader, RefusesTypesPastTheLimits) {
  EXPECT_EQ(error_of(read_assembly(nested_structs(limits::type_depth, 1))), "no error");
  EXPECT_EQ(error_of(read_assembly(nested_structs(limits::type_depth + 1, 1))),
            "a.spvasm:257:1: error: types nest deeper than the limit of 256");
  EXPECT_EQ(error_of(read_assembly(nested_structs(64, 2))),
            "a.spvasm:21:1: error: a type has more parts than the limit of 1048576");
}

}  // namespace
}  // namespace lanewise::test
