#include <gmock/gmock.h>

#include <lanewise/spirv/control_flow.h>

#include "support/modules.h"

namespace lanewise::test {
namespace {

// A loop around a selection that may break. Nothing branches to its continue target, 105.
spirv::Module loop_with_a_break() {
  return compute_module("%yes = OpConstantTrue %bool", R"(
    OpBranch %101
    %101 = OpLabel  OpLoopMerge %106 %105 None  OpBranch %102
    %102 = OpLabel  OpSelectionMerge %104 None  OpBranchConditional %yes %103 %104
    %103 = OpLabel  OpBranchConditional %yes %106 %106
    %104 = OpLabel  OpBranch %106
    %105 = OpLabel  OpBranch %101
    %106 = OpLabel
  )");
}

TEST(ControlFlow, KnowsEdgesReachabilityAndDominators) {
  using spirv::Id;
  const spirv::Module module = loop_with_a_break();
  const spirv::ControlFlow flow(module, module.functions().front());
  EXPECT_EQ(flow.successors(Id{103}).size(), 1u);
  EXPECT_EQ(flow.predecessors(Id{106}).size(), 2u);
  EXPECT_EQ(flow.reverse_post_order().back(), Id{106});
  EXPECT_FALSE(flow.is_reachable(Id{105}));
  EXPECT_EQ(flow.immediate_dominator(Id{106}), Id{102});
  EXPECT_TRUE(flow.dominates(Id{101}, Id{106}));
  EXPECT_TRUE(flow.dominates(Id{103}, Id{103}));
  EXPECT_FALSE(flow.dominates(Id{103}, Id{106}));
  EXPECT_FALSE(flow.dominates(Id{105}, Id{101}));
}

TEST(ControlFlow, NestsConstructs) {
  using spirv::Id;
  const spirv::Module module = loop_with_a_break();
  const spirv::Constructs constructs(module, module.functions().front());
  EXPECT_EQ(constructs.around(Id{106}), nullptr);
  EXPECT_EQ(constructs.around(Id{103})->header, Id{102});
  EXPECT_EQ(constructs.around(Id{103})->parent, constructs.around(Id{104}));
  EXPECT_EQ(constructs.around(Id{105})->kind, spirv::Construct::Kind::loop_continue);
}

TEST(ControlFlow, ListsCalleesBeforeTheirCallers) {
  const spirv::Module module = compile_glsl("#version 450\nvoid a() {} void b() { a(); } void main() { a(); b(); }");
  std::vector<std::string> names;
  for (const spirv::Id id : spirv::call_tree(module, id_named(module, "main"))) names.push_back(module.name(id));
  EXPECT_THAT(names, testing::ElementsAre("a", "b", "main"));
}

}  // namespace
}  // namespace lanewise::test
