#include <gmock/gmock.h>

#include "support/passes.h"

namespace lanewise::test {
namespace {

TEST(CompactIds, ClosesGapsAndLeavesLiteralsAlone) {
  const spirv::Module before = compute_module("%ulong = OpTypeInt 64 0  %900 = OpConstant %ulong 900", R"(
    OpSelectionMerge %800 None
    OpSwitch %900 %800 900 %700
    %700 = OpLabel  OpBranch %800
    %800 = OpLabel
  )");
  const spirv::Module after = after_pass(passes::compact_ids, before.clone());
  uint32_t definitions = 0;
  after.for_each_instruction([&](const spirv::Instruction& each) { definitions += each.result() != spirv::Id::none; });
  EXPECT_EQ(after.id_bound(), definitions + 1);
  EXPECT_THAT(listing(after), testing::ContainsRegex("OpSwitch %ulong_900 %[0-9]{1,2} 900 %[0-9]{1,2}\n"));
  EXPECT_TRUE(unchanged_by(passes::compact_ids, after));
}

}  // namespace
}  // namespace lanewise::test
