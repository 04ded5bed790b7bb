#include <gmock/gmock.h>

#include "support/passes.h"

namespace lanewise::test {
namespace {

using testing::ContainsRegex;
using testing::Not;

std::string without_dead_code(const std::string& glsl) {
  spirv::Module module = compile_glsl("#version 450\nlayout(binding = 0) buffer B { uint result; };\n" + glsl);
  must(passes::specialize(module));
  module = after_pass(passes::remove_dead_code, std::move(module));
  EXPECT_TRUE(unchanged_by(passes::remove_dead_code, module));
  return listing(module);
}

TEST(RemoveDeadCode, RemovesWhatNoResultDependsOn) {
  const std::string text = without_dead_code(R"(
    layout(binding = 1) buffer Unused { double wide; };
    uint never_read;
    void main() { float idle = sin(float(wide)); never_read = result * 3u; result += 1u; })");
  EXPECT_THAT(text, Not(ContainsRegex("Unused|never_read|idle|OpIMul|OpTypeFloat|OpExtInstImport")));
  EXPECT_THAT(text, ContainsRegex("OpIAdd"));
}

TEST(RemoveDeadCode, KeepsEffectsWhoseResultsAreUnused) {
  const std::string text = without_dead_code(R"(
    layout(local_size_x_id = 0) in;
    uint passed_on;
    uint write() { result = passed_on; return 0u; }
    void main() { float whole; modf(float(result), whole); passed_on = uint(whole); write(); atomicAdd(result, 1u); })");
  for (const char* kept : {"Modf", "OpStore %passed_on", "OpFunctionCall", "OpAtomicIAdd", "BuiltIn WorkgroupSize"})
    EXPECT_THAT(text, ContainsRegex(kept));
}

TEST(RemoveDeadCode, FoldsAConstantChoiceAndDropsTheFunctionThatItCalled) {
  const std::string text = without_dead_code(R"(
    layout(constant_id = 0) const bool wanted = false;
    void extra() { result *= 7u; }
    void main() { if (wanted) extra(); else result += 1u; })");
  EXPECT_THAT(text, Not(ContainsRegex("extra|OpIMul|OpBranchConditional")));
  EXPECT_THAT(text, ContainsRegex("OpIAdd"));
}

TEST(RemoveDeadCode, EmptiesAContinueTargetThatCannotBeReached) {
  const spirv::Module module = after_pass(passes::remove_dead_code, compute_module(R"(
    %yes = OpConstantTrue %bool
    %zero = OpConstant %uint 0
    %pointer = OpTypePointer Workgroup %uint
    %cell = OpVariable %pointer Workgroup)",
                                                                                   R"(
    OpBranch %head
    %head = OpLabel  %count = OpPhi %uint %zero %entry %next %latch
    OpStore %cell %count
    OpLoopMerge %done %turn None  OpBranch %body
    %body = OpLabel  OpSelectionMerge %rest None  OpBranchConditional %yes %leave %rest
    %leave = OpLabel  OpBranch %done
    %rest = OpLabel  OpBranch %turn
    %turn = OpLabel  %next = OpIAdd %uint %count %count  OpBranch %latch
    %latch = OpLabel  OpBranch %head
    %done = OpLabel)"));
  EXPECT_THAT(listing(module), Not(ContainsRegex("OpIAdd|OpSelectionMerge")));
  EXPECT_THAT(listing(module), ContainsRegex("OpLoopMerge"));
}

}  // namespace
}  // namespace lanewise::test
