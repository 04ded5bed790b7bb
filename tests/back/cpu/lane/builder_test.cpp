#include "back/cpu/lane/builder.h"

#include "back/cpu/integers.h"
#include "back/cpu/lane/evaluate.h"
#include "back/cpu/lane/value.h"

namespace lanewise::cpu::lane {
namespace {

using Ids = std::array<uint64_t, 3>;

uint64_t run(const Node* node, const Ids& ids) {
  if (node->is_constant()) return node->immediate;
  if (node->op == Op::global_id) return ids[node->immediate];
  std::vector<uint64_t> operands;
  for (const Node* operand : node->operands) operands.push_back(run(operand, ids));
  return evaluate(*node, operands).value();
}

class LaneBuilder : public testing::Test {
 protected:
  Value id(uint32_t axis) { return {build, build.make(Op::global_id, Type::i32, {}, axis)}; }
  Address element(Value index) { return {.region = RegionId::buffers, .offset = (index * 4).node()}; }

  Kernel kernel;
  Builder build{kernel};
};

TEST(LaneAlgebra, KeepsTheValueOfAFormulaWithinItsRange) {
  const auto property = [] {
    Kernel kernel;
    Builder build(kernel);
    Ids ids = {};
    std::vector<std::pair<Node*, uint64_t>> pool;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      ids[axis] = test::any_tricky_word();
      const uint32_t number = test::any_tricky_word();
      pool.emplace_back(build.make(Op::global_id, Type::i32, {}, axis), ids[axis]);
      pool.emplace_back(build.u32(number), number);
    }
    for (int step = 0; step < 10; ++step) {
      const auto [a, a_bits] = test::any_of(pool);
      const auto [b, b_bits] = test::any_of(pool);
      const auto checked = [&, operands = Nodes{a, b}, bits = std::array{a_bits, b_bits}](Op op, Type type) {
        const uint64_t expected = evaluate({.op = op, .type = type, .operands = operands}, bits).value();
        Node* made = build.make(op, type, operands);
        RC_ASSERT(run(made, ids) == expected);
        RC_ASSERT(made->range.low <= expected && expected <= made->range.high);
        return std::pair(made, expected);
      };
      checked(test::any_comparison(), Type::boolean);
      pool.push_back(checked(test::any_integer_op(), Type::i32));
    }
  };
  test::for_all(property, 1500);
}

TEST(LaneAlgebra, KeepsTheValueOfAnIndexThatIsDivided) {
  const auto property = [] {
    Kernel kernel;
    Builder build(kernel);
    const Ids ids = {test::any_tricky_word()};
    const uint32_t mask = test::any_of(std::array{63U, 0xFFFFU, ~0U});
    const uint32_t step = test::any_of(std::array{1U, 2U, 3U, 8U, 12U, 64U});
    const uint32_t addend =
        test::any_of(std::array{test::any_tricky_word(), static_cast<uint32_t>(test::any_below(200))});
    const uint32_t divisor = test::any_of(std::array{1U, 2U, 4U, 7U, 16U, 24U, 128U});
    const Value index = (Value(build, build.make(Op::global_id, Type::i32, {}, 0)) & mask) * step + addend;
    const uint32_t bits = (ids[0] & mask) * step + addend;
    for (const auto& [made, expected] :
         {std::pair(index / divisor, bits / divisor), std::pair(index % divisor, bits % divisor),
          std::pair(index - index % divisor, bits - bits % divisor)}) {
      RC_ASSERT(run(made.node(), ids) == expected);
      RC_ASSERT(made.node()->range.low <= expected && expected <= made.node()->range.high);
    }
  };
  test::for_all(property, 1500);
}

TEST_F(LaneBuilder, GivesTheElementsOfAPaddedRowOneOffset) {
  const auto padded = [&](uint32_t column) {
    const Value index = (id(0) & 127) * 8 + column;
    return build.load(Type::f32, element(index / 16 * 17 + index % 16));
  };
  EXPECT_EQ(padded(0)->operands[Access::offset], padded(133)->operands[Access::offset]);
}

TEST_F(LaneBuilder, MakesEqualValuesOnce) { EXPECT_EQ((id(0) + id(1)).node(), (id(1) + id(0)).node()); }

TEST_F(LaneBuilder, GivesNeighbouringAccessesOneOffset) {
  const Node* first = build.load(Type::f32, element(id(0)));
  const Node* third = build.load(Type::f32, element(id(0) + 2));
  EXPECT_EQ(first->operands[Access::offset], third->operands[Access::offset]);
  EXPECT_EQ(third->immediate - first->immediate, 8U);
}

TEST_F(LaneBuilder, LoadsAgainAfterAStoreThatMayOverlap) {
  const Node* before = build.load(Type::i32, element(id(0)));
  EXPECT_EQ(build.load(Type::i32, element(id(0))), before);
  build.store(element(id(1)), build.u32(1));
  EXPECT_NE(build.load(Type::i32, element(id(0))), before);
}

TEST_F(LaneBuilder, TurnsACheapBranchIntoASelect) {
  const auto gives = [&](uint32_t axis) { return [&, axis](Node* label) { build.exit(label, {id(axis).node()}); }; };
  const Nodes results = build.branch((id(0) < 5).node(), {Type::i32}, gives(1), gives(2));
  EXPECT_EQ(results[0]->op, Op::select);
}

}  // namespace
}  // namespace lanewise::cpu::lane
